/** The tags of the axe-core rules that Reflexion runs. */
export const TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
