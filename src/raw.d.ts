/** A file imported as its text, such as a prompt. */
declare module '*?raw' {
  const text: string;
  export default text;
}
