export { envelopeSchema } from './model/envelope.ts';
export { type Artifact, type Verification, verifyReceipt } from './model/verify.ts';
export { auditReceipts } from './operations/audit-receipts.ts';
export { projectKey, receipt } from './operations/receipt.ts';
export { verifyFiles } from './operations/verify-files.ts';
