// `sec hooks install` replaces this file with one that holds this machine's values.
export const script: string = "";
export const failure: string = "";
export const timeoutMs: number = 0;
export const maxScreened: number = 0;
export const patienceMs: number = 0;
