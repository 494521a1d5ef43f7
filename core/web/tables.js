// Runs in each frame of a page, and returns its data tables as a reader sees them.
(maxCells) => {
  const TABLES = 'table, [role=table], [role=grid], [role=treegrid]';
  const CELLS = '[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
  const HEADINGS = 'h1, h2, h3, h4, h5, h6';
  const SILENT = new Set(['SCRIPT', 'STYLE', 'NOSCRIPT', 'TEMPLATE', 'svg']);
  const NEXT = /^(next( page)?|(load|show) more|weiter|suivant|siguiente)\W*$|^[›»]$/i;
  const RAISED = Object.fromEntries([...'0123456789+-'].map((sign, at) => [sign, '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻'[at]]));

  const shown = (element) =>
    element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === 'contents';

  function* within(root, selector) {
    for (const element of root.querySelectorAll('*')) {
      if (element.matches(selector)) yield element;
      if (element.shadowRoot) yield* within(element.shadowRoot, selector);
    }
  }

  function words(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || SILENT.has(node.tagName) || !shown(node)) return '';
    if (node.tagName === 'BR') return ' ';
    if (node.tagName === 'SELECT') return node.selectedOptions[0]?.text ?? '';
    if (node.tagName === 'INPUT') {
      if (node.type === 'checkbox' || node.type === 'radio') return node.checked ? 'TRUE' : 'FALSE';
      return node.type === 'password' ? '' : node.value;
    }
    const children = node.tagName === 'SLOT' ? node.assignedNodes({ flatten: true }) : (node.shadowRoot ?? node).childNodes;
    const text = [...children].map(words).join('');
    if (node.tagName === 'SUP') {
      // A footnote's mark must not become a digit of the figure before it.
      const isFootnote = node.querySelector('a') || node.closest('a[href^="#"]') || /^\s*[[(*†‡]/.test(text);
      return isFootnote ? '' : text.replace(/[\d+-]/g, (sign) => RAISED[sign]);
    }
    return getComputedStyle(node).display.startsWith('inline') ? text : ` ${text} `;
  }

  function textOf(element) {
    // Most cells hold only text, and asking for styles is slow.
    if (!element.firstElementChild && !element.shadowRoot) return element.textContent.trim();
    return words(element).trim() || element.querySelector('img[alt]')?.alt.trim() || '';
  }

  function rowsOf(table) {
    if (table.tagName === 'TABLE') return [...table.rows];
    return [...table.querySelectorAll('[role=row]')].filter((row) => row.closest(TABLES) === table);
  }

  const cellsOf = (row) => [...(row.cells ?? row.querySelectorAll(CELLS))].filter(shown);
  const isHeading = (cell) => cell.tagName === 'TH' || cell.role === 'columnheader';

  function isHeaderRow(row, cells) {
    const headings = cells.some(isHeading) && cells.every((cell) => isHeading(cell) || !textOf(cell));
    return headings || row.parentElement?.tagName === 'THEAD';
  }

  function laysOutThePage(table, rows) {
    if (table.role === 'presentation' || table.role === 'none') return true;
    return Boolean(table.querySelector(TABLES)) && !rows.some((row) => cellsOf(row).some(isHeading));
  }

  // A span counts hidden rows too, and one of 0 runs to the end of its section.
  function rowSpan(cell, rows, at) {
    const span = cell.rowSpan ?? Number(cell.ariaRowSpan ?? 1);
    if (span === 1) return 1;
    const covered = rows.slice(at, span ? at + span : undefined);
    return covered.filter((row) => row.parentElement === rows[at].parentElement && shown(row)).length;
  }

  const found = { tables: [], hiddenTables: 0 };
  let heading = '';
  let room = maxCells;
  for (const element of within(document, `${TABLES}, ${HEADINGS}`)) {
    if (!element.matches(TABLES)) {
      if (shown(element) && !element.closest(TABLES)) heading = textOf(element);
      continue;
    }
    const all = rowsOf(element);
    if (laysOutThePage(element, all)) continue;
    if (!shown(element)) {
      found.hiddenTables += all.length > 1;
      continue;
    }
    const rows = [];
    for (const [at, row] of all.entries()) {
      if (!shown(row)) continue;
      const cells = cellsOf(row);
      if ((room -= cells.length) < 0) return JSON.stringify({ tooLarge: true });
      rows.push({
        header: isHeaderRow(row, cells),
        labelled: cells.length > 1 && cells[0].tagName === 'TH' && !cells.slice(1).some(isHeading),
        cells: cells.map((cell) => [textOf(cell), rowSpan(cell, all, at), cell.colSpan ?? Number(cell.ariaColSpan ?? 1)]),
      });
    }
    found.tables.push({
      name: (element.caption && textOf(element.caption)) || element.ariaLabel || heading,
      rows,
      unseenRows: Math.max(all.length, Number(element.ariaRowCount) || 0) - rows.length,
    });
  }
  found.hasNext = [...within(document, 'a[href], button, [role=button]')].some(
    (control) =>
      (control.rel === 'next' || NEXT.test((control.ariaLabel || control.textContent).trim())) &&
      shown(control) &&
      !control.matches(':disabled, [aria-disabled=true], .disabled, .disabled *'),
  );
  // Playwright passes one string far faster than many small objects.
  return JSON.stringify(found);
}
