// Swagger UI ships with no API to show.
const operation = (tag, summary) => ({ tags: [tag], summary, responses: { 200: { description: "OK" } } });
const paths = {};
for (const kind of ["order", "customer", "invoice"]) {
  paths[`/${kind}s`] = { get: operation(kind, `List every ${kind}`), post: operation(kind, `Add a new ${kind}`) };
  paths[`/${kind}s/{id}`] = { put: operation(kind, `Update one ${kind}`), delete: operation(kind, "Remove it for good") };
}
const info = { title: "Shop API", version: "1.4.0", description: "Orders, the customers who place them, and their invoices." };
window.onload = () => SwaggerUIBundle({ dom_id: "#swagger-ui", spec: { openapi: "3.0.3", info, paths } });
