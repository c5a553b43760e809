// `sec hooks install` puts this machine's values in place of the line that imports this file.
export const script: string = "";
