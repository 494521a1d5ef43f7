// Try it: SLASHSHEET_SKILL_PATHS=examples/node-skill slashsheet run "/leaders Region Revenue" --file sales.xlsx

export function run(ctx) {
  const table = ctx.tables.main;
  const words = ctx.args.filter((word) => !word.includes("=") && word !== table.file);
  const label = findColumn(ctx, table.columns, words[0]);
  const summable = table.columns.filter((column) => column.numeric && column.mixed_units.length === 0);
  const amount = findColumn(ctx, summable, words[1]);
  if (!(Number.isInteger(ctx.config.top) && ctx.config.top > 0)) {
    throw new ctx.UserError("top must be a whole number, such as top=5.");
  }

  ctx.progress(`Ranking ${table.rows} rows`);
  const sql = `SELECT coalesce(${label.sql}::VARCHAR, '(blank)') AS ${label.sql}, sum(${amount.sql}) AS ${amount.sql}
               FROM data GROUP BY 1 ORDER BY 2 DESC NULLS LAST, 1`;
  const { columns, rows, row_count } = ctx.tables.query(sql, [], { max_rows: ctx.config.top });

  const title = `${amount.name} by ${label.name}`;
  const chart = ctx.artifacts.write_chart("leaders.png", {
    kind: "bar",
    title,
    labels: rows.map(([name]) => name),
    series: { [amount.name]: rows.map(([, total]) => total) },
  });
  const workbook = ctx.artifacts.write_workbook("leaders.xlsx", [{ name: "Leaders", sql }], table.file);

  return ctx.reply(
    [
      `${title} in ${table.file}: the top ${rows.length} of ${row_count}`,
      { type: "table", columns, rows: rows.map(([name, total]) => [name, total?.toLocaleString("en") ?? ""]) },
      { type: "image", path: chart, alt: title },
      { type: "file", path: workbook },
    ],
    { data: { columns, rows } },
  );
}

function findColumn(ctx, columns, name = "") {
  const found = columns.find((column) => column.name.toLowerCase() === name.toLowerCase());
  if (found) return found;
  const choices = columns.map((column) => column.name).join(", ");
  throw new ctx.UserError(`Use /leaders LABEL AMOUNT. In place of “${name}”, choose from: ${choices}.`);
}
