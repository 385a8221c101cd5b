import { expect, it } from "vitest";
import { classify, quote } from "../verdicts.ts";

const reasonFor = (client, sql) => classify(`${client} ${quote(sql)}`).reason;

it.each([
  ["select 1; truncate carts", "the SQL statement TRUNCATE is not known to be read-only"],
  ["explain analyze delete from carts", "the SQL holds DELETE, which can write or take locks"],
  ["select * from carts for share", "the SQL holds SHARE, which can write or take locks"],
  ["select archive_carts()", "the SQL function archive_carts is not known to be read-only"],
  ["select password_hash from customers", "the SQL reads password_hash, which may hold credentials"],
  ["select $$a$$", "the SQL at $$a$$ is not understood"],
])("tells the approver what is risky in %s", (sql, reason) => {
  expect(reasonFor("psql -c", sql)).toBe(reason);
});

it("lets MySQL's accounts be listed, but not with their hashes", () => {
  expect(reasonFor("mysql -e", "select user, host from mysql.user")).toBe("read-only: mysql");
  for (const sql of ["select user, host, u.* from mysql.user u", "show create user app", "show grants for app"]) {
    expect(reasonFor("mysql -e", sql), sql).toBe("the SQL could print password hashes");
  }
});
