// The yardstick for intake: a Node server that does one INSERT for each request, and nothing else.
import { text } from "node:stream/consumers";
import pg from "pg";
import { serve } from "../rig/basics.ts";

const pool = new pg.Pool({ connectionString: process.argv[2] });
await pool.query("CREATE TABLE alerts (id bigserial PRIMARY KEY, body jsonb NOT NULL)");
const { url } = await serve(async (request, response) => {
  await pool.query("INSERT INTO alerts (body) VALUES ($1)", [await text(request)]);
  response.writeHead(202).end("{}");
});
process.send?.(url);
