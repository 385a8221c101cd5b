import { namesSecret } from "../credentials.ts";
import { matches, risky } from "../rule.ts";
import { shown } from "../words.ts";

/** No comments, backslashes or dollar quotes: servers and clients disagree on where those end. */
const TOKEN = /^(?:\s+|'[^'\\]*'|"[^"\\]*"|`\w+`|\w+|(?!--|\/\*|:=|&["'])[-+*/%<>=!~|&@:.,;()[\]^?])/;

const READS = "select with show explain describe desc table values";
const WRITES = `insert update delete merge into create alter drop truncate grant revoke copy call do execute prepare set
  reset lock share vacuum reindex refresh load outfile dumpfile procedure kill flush declare next system source pager tee`;
const CREDENTIALS = `pg_shadow pg_authid *user_mapping* foreign_server_options pg_subscription pg_hba_file_rules
  pg_file_settings authentication_string global_priv *conninfo *mysql_users fds`;

/** Whole statements that only frame the queries around them, and end with the connection. */
const FRAMES =
  /^(use (?!mysql$)\w+|(begin|start)( transaction)? read only|commit|rollback|set (local |session )?(statement_timeout|lock_timeout|max_execution_time) (=|to) (\w+|'\w+'))$/;

/** Words that take parentheses without being functions. */
const SYNTAX = `select from where and or not in exists any all some as on using join lateral over filter values by when then
  else case having union except intersect distinct between like ilike is explain analyze group limit array row materialized
  within numeric decimal varchar char interval timestamp`;
/** A function that is not listed may do anything. */
const FUNCTIONS = `count sum avg min max round floor ceil ceiling abs trunc mod power sqrt greatest least coalesce nullif ifnull
  if cast convert extract now age clock_timestamp date date_trunc date_part date_format date_sub date_add datediff timediff
  timestampdiff time_to_sec to_char to_timestamp to_date from_unixtime unix_timestamp curdate current_date current_timestamp
  left right length char_length octet_length lower upper trim substr substring substring_index split_part concat concat_ws
  replace regexp_replace position format md5 string_agg array_agg group_concat json_agg jsonb_agg row_to_json jsonb_pretty
  json_build_object json_extract array_length array_to_string cardinality unnest generate_series row_number rank dense_rank
  lag lead percentile_cont percentile_disc stddev bool_and bool_or version database user current_user current_database
  current_schema current_setting connection_id inet_server_addr inet_client_addr mxid_age format_type to_regclass
  pg_size_pretty pg_size_bytes pg_database_size pg_relation_size pg_total_relation_size pg_table_size pg_indexes_size
  pg_tablespace_size pg_column_size pg_is_in_recovery pg_is_wal_replay_paused pg_blocking_pids pg_backend_pid
  pg_postmaster_start_time pg_conf_load_time pg_current_wal_lsn pg_current_wal_flush_lsn pg_current_wal_insert_lsn
  pg_last_wal_receive_lsn pg_last_wal_replay_lsn pg_last_xact_replay_timestamp pg_wal_lsn_diff pg_walfile_name pg_ls_waldir
  pg_get_indexdef pg_get_viewdef pg_get_constraintdef pg_get_userbyid pg_get_expr pg_get_functiondef pg_get_triggerdef
  pg_relation_filepath pg_control_checkpoint txid_current_snapshot date_bin make_interval justify_interval timezone
  utc_timestamp sec_to_time year month day hour minute ln log exp sign btrim ltrim rtrim lpad rpad strpos initcap to_json to_jsonb
  jsonb_typeof jsonb_array_length json_unquote json_length first_value last_value ntile variance format_bytes format_pico_time
  has_table_privilege has_schema_privilege has_database_privilege pg_has_role pg_stat_get_backend_* txid_current_if_assigned`;
/** PostgreSQL also reads `x.f` as `f(x)`. */
const CALLED_AS_FIELD =
  /^(pg_(?!stat_(?!reset|file|\w+_reset)|statio_|class$|locks$|database$|namespace$|index|tables$|settings$|roles$|replication_slots$)|lo_|nextval|dblink)/;

function tokensOf(sql: string): string[] {
  const tokens: string[] = [];
  for (let rest = sql; rest !== ""; ) {
    const token = TOKEN.exec(rest)?.[0] ?? risky(`the SQL at ${shown(rest)} is not understood`);
    rest = rest.slice(token.length);
    if (token.trim()) tokens.push(token.toLowerCase());
  }
  return tokens;
}

function checkStatement(tokens: string[]): void {
  if (FRAMES.test(tokens.join(" "))) return;
  const verb = tokens.find((token) => token !== "(") ?? "";
  if (!matches(READS, verb)) risky(`the SQL statement ${shown(verb.toUpperCase())} is not known to be read-only`);
  const names = tokens.map((token) => token.replace(/^["`]|["`]$/g, ""));
  const sentence = names.join(" ");
  if (
    /mysql \. (user|servers|slave_master_info)\b|(from|join) (user|slave_master_info)\b|show create user|show grants/.test(
      sentence,
    ) &&
    !/^select (user|host)( , (user|host))* from/.test(sentence)
  ) {
    risky("the SQL could print password hashes");
  }

  for (const [index, token] of tokens.entries()) {
    const name = names[index] as string;
    if (
      token.startsWith("'")
        ? /conninfo/.test(token)
        : matches(CREDENTIALS, name) || (name !== "key" && name !== "keys" && namesSecret(name))
    ) {
      risky(`the SQL reads ${shown(name)}, which may hold credentials`);
    }
    // The `1into` of `select 1into t` is two words to a server.
    if (
      matches(WRITES, token.replace(/^\d+(e\d+)?/, "")) &&
      !(verb === "show" && /^(create|set|procedure)$/.test(token))
    ) {
      risky(`the SQL holds ${token.toUpperCase()}, which can write or take locks`);
    }
    const qualified = tokens[index - 1] === ".";
    const called = tokens[index + 1] === "(" && /^[\w"`]/.test(token);
    const known = qualified
      ? names[index - 2] === "pg_catalog" && matches(FUNCTIONS, token)
      : matches(`${SYNTAX} ${FUNCTIONS}`, token);
    if (!known && (called || (qualified && (tokens[index - 2] === ")" || CALLED_AS_FIELD.test(name))))) {
      risky(`the SQL function ${shown(name)} is not known to be read-only`);
    }
  }
}

/** Accepts PostgreSQL or MySQL only if every statement is a query of known functions. */
export function checkSql(sql: string): void {
  const statements: string[][] = [[]];
  for (const token of tokensOf(sql)) {
    if (token === ";") statements.push([]);
    else statements.at(-1)?.push(token);
  }
  for (const statement of statements) if (statement.length > 0) checkStatement(statement);
}
