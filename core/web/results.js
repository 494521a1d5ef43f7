// Runs in a search engine's results page, and returns what the operator's selectors point at.
(selectors) => {
  const pick = (root, selector) => (selector ? root.querySelector(selector) : null);
  const linkOf = (element) => (element?.closest('a[href]') ?? element?.querySelector('a[href]'))?.href ?? '';
  try {
    const results = [...document.querySelectorAll(selectors.result)].map((result) => {
      const title = pick(result, selectors.title) ?? pick(result, 'a[href]') ?? result;
      return {
        title: title.innerText,
        url: linkOf(pick(result, selectors.link) ?? title) || linkOf(result),
        content: pick(result, selectors.snippet)?.innerText,
      };
    });
    return { results, next: linkOf(pick(document, selectors.next)) };
  } catch (error) {
    return { badSelector: error.message };
  }
}
