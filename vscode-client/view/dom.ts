/** Strings become text nodes, so markup in a requirement, column or file name is never parsed. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** An element for text that may be absent. */
export function optional(tag: keyof HTMLElementTagNameMap, className: string, text?: string | null): HTMLElement[] {
  return text ? [element(tag, className, text)] : [];
}

export function button(label: string, className: string, action: () => void): HTMLButtonElement {
  const node = element("button", className, label);
  node.addEventListener("click", action);
  return node;
}
