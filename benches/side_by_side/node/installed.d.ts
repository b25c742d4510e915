// What the scripts use of Node.js and of the peers, which are not installed where the types are checked.

declare const process: { argv: string[] };

declare module "node:fs" {
  export function readFileSync(path: string | URL, encoding: "utf8"): string;
}

declare module "axe-core" {
  const axe: { getRules(tags: string[]): { ruleId: string }[] };
  export default axe;
}

declare module "playwright-core" {
  export type Page = any;
  export type Request = { response(): Promise<unknown> };
  export type Response = { status(): number };
  export const chromium: { launch(options: object): Promise<any> };
}
