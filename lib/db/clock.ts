/** The server's time, in epoch milliseconds. */
export const serverNow = () => Date.now();
