export { takeBase } from './base/base.ts';
export { isNewClone } from './base/starting-point.ts';
export { hashIfUnchanged, hashOfFiles, hashSinceReview, reviewTree } from './review/review.ts';
