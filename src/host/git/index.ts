export { takeBase } from './base.ts';
export { hashIfUnchanged, hashOfFiles, hashSinceReview, reviewTree } from './review.ts';
export { isNewClone } from './starting-point.ts';
