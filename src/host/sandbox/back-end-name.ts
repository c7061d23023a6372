/** The sandbox that this operating system uses, as it is named in the evidence. */
export const BACK_END = process.platform === 'darwin' ? 'seatbelt' : 'bubblewrap';
