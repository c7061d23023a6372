/**
 * A browser sends a host's cookies to every port, so any local server that a person visits gets theirs. A browser's
 * session therefore also has a key, which is kept in local storage, where only pages of the same port can read it. Several
 * projects may use one port in turn, so the browser keeps one key for each, and sends them all, joined by dots.
 */
export const SESSION_KEY = {
  storage: 'session-keys',
  header: 'Countersign-Session-Key',
  /** For a GET that cannot set a header: an event stream, an image or a download. */
  parameter: 'session_key',
} as const;

/** With this parameter, any page of the console shows the sign-in form, even if the browser has a cookie. */
export const SIGN_IN_PARAMETER = 'sign_in';
