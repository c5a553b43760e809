// `sec hooks install` puts this machine's values in place of the line that imports this file.
export const script: string = "";
export const failure: string = "";
export const timeoutMs: number = 0;
export const maxScreened: number = 0;
export const patienceMs: number = 0;
