export { takeBase } from './base.ts';
export { hashOfFiles, hashSinceReview, reviewTree } from './review.ts';
export { isNewClone } from './starting-point.ts';
