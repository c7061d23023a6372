export { takeBase, takeFreshBase } from './base/base.ts';
export { isNewClone } from './base/starting-point.ts';
export { hasChanged, reviewCheckout } from './checkout/reviewed-tree.ts';
export { verifyCheckout } from './checkout/verify.ts';
export { hashIfUnchanged, hashOfFiles, hashSinceReview, reviewTree } from './review/review.ts';
export { authorIn } from './settings.ts';
export { committedTexts } from './work-tree/committed-texts.ts';
export { listIgnored } from './work-tree/list-ignored.ts';
