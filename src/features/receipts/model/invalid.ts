/** Says why a receipt does not prove what it was asked to. `code` is a stable name for programs to match on. */
export class Invalid extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}
