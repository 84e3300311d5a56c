"""Database clients, their administration tools, and migration tools."""

from collections.abc import Iterator

from policies.engine.shell import Command
from policies.judges.builtin.grades import LOSS, RISKY, SEVERE, WIDE, Concern
from policies.judges.builtin.queries import judge_query
from policies.judges.builtin.rules import Rule, Table, harmless

CLIENTS = {
    "psql", "pgcli", "mysql", "mariadb", "mycli", "sqlite3", "sqlite", "litecli", "duckdb", "usql",
    "sqlcmd", "sqlplus", "invoke-sqlcmd", "clickhouse", "clickhouse-client", "cockroach", "cqlsh",
    "snowsql", "snow", "bq", "trino", "presto", "beeline", "hive", "spark-sql", "influx", "mongo",
    "mongosh", "cypher-shell", "wrangler", "turso", "heroku", "prisma", "wp", "supabase",
}  # fmt: skip

_DROPS = "drops a database"
_RESETS = "drops or empties the application's database"
_REVERTS = "reverts migrations, which can drop tables"
_TASKS: list[Rule] = [
    harmless("~rails_env=test|mix_env=test"),
    harmless("--env=test*"),
    ("... db:drop*|db:reset|db:purge*|db:wipe|db:truncate_all|db:schema:load|db:migrate:reset"
     "|db:seed:replant|migrate:fresh|migrate:reset|migrate:refresh|ecto.drop|ecto.reset"
     "|schema:drop|doctrine:database:drop|doctrine:schema:drop|db:migrate:undo:all|db-reset"
     "|reset-db|db-drop|drop-db|flywayclean|flyway:clean", LOSS, _RESETS),
    ("... db:rollback|migrate:rollback|ecto.rollback|migration:revert", RISKY, _REVERTS),
]  # fmt: skip
_DJANGO: list[Rule] = [
    ("flush|reset_db|reset_schema", LOSS, _RESETS),
    ("migrate * zero", LOSS, _REVERTS),
]

TABLE: Table = {
    "dropdb": [("*", SEVERE, _DROPS)],
    "dropuser": [("*", LOSS, "drops a database user")],
    "pg_dropcluster, pg_resetwal": [("", SEVERE, "destroys a PostgreSQL cluster's data")],
    "pg_restore": [("-c|--clean", LOSS, "drops database objects before restoring them")],
    "mysqladmin, mariadb-admin": [("... drop", SEVERE, _DROPS), ("shutdown", WIDE, "stops MySQL")],
    "mongorestore, mongoimport": [("--drop", LOSS, "drops collections before loading them")],
    "redis-cli, valkey-cli, keydb-cli": [
        ("flushall|flushdb", SEVERE, "deletes every key in Redis"),
        ("shutdown", WIDE, "stops the Redis server"),
        ("cluster reset", SEVERE, "resets a Redis cluster node"),
        ("del|unlink ~$__output__", LOSS, "deletes Redis keys in bulk"),
        ("del|unlink", RISKY, "deletes Redis keys"),
    ],
    "kafka-topics, kafka-topics.sh, kafka-consumer-groups, kafka-consumer-groups.sh": [
        ("--delete", SEVERE, "deletes a Kafka topic or consumer group"),
        ("--reset-offsets --execute", LOSS, "resets a consumer group's offsets"),
    ],
    "kafka-delete-records, kafka-delete-records.sh": [("", SEVERE, "deletes Kafka records")],
    "prisma": [
        ("migrate reset", LOSS, _RESETS),
        ("db push --force-reset|--accept-data-loss", LOSS, "changes a schema, dropping data"),
    ],
    "drizzle-kit": [("push --force", LOSS, "changes a schema, dropping data")],
    "alembic, flask": [
        ("... downgrade base", LOSS, _REVERTS),
        ("... downgrade", RISKY, _REVERTS),
    ],
    "flyway": [("... clean", SEVERE, _RESETS)],
    "liquibase": [("... dropall|drop-all", SEVERE, _RESETS), ("rollback*", RISKY, _REVERTS)],
    "knex": [("migrate:rollback --all", LOSS, _REVERTS)],
    "dbmate, goose, migrate, diesel, sqlx, dotnet, wp": [
        harmless("test|run|build|new"),
        ("... drop|reset", LOSS, _RESETS),
        ("... down", RISKY, _REVERTS),
    ],
    "django-admin, manage.py": _DJANGO,
    "python": [(f"*manage.py|django {pattern}", grade, text) for pattern, grade, text in _DJANGO],
    "rails, rake, php, artisan, sail, console, symfony, mix, sequelize, sequelize-cli, typeorm, "
    "knex, npm, pnpm, yarn, bun, make, just, task, mvn, gradle, gradlew": _TASKS,
}


def judge(command: Command) -> Iterator[Concern]:
    for word in command.argv:
        # The query may be attached to its option.
        attached = word.partition("=")[2] if word.startswith("--") else word[2:]
        yield from judge_query(attached if word.startswith("-") and "\n" not in word else word)
    if command.stdin:
        yield from judge_query(command.stdin.text)
