#!/usr/bin/env bash
# Makes a new deployment's secrets, one in each file, and the SQL and Redis settings that match them.
#
#   deploy/make-secrets.sh FOLDER [POSTGRES_HOST[:PORT] [REDIS_HOST[:PORT]]]
set -euo pipefail
fail() { echo "make-secrets: $*" >&2; exit 2; }
(($# >= 1 && $# <= 3)) && [[ $1 != -* ]] || fail "give FOLDER [POSTGRES_HOST[:PORT] [REDIS_HOST[:PORT]]]"
postgres=${2:-postgres} redis=${3:-redis}
[[ -e $1 ]] && fail "$1 exists, and new secrets would lock a deployment out"

# The folder keeps others out. Its files must be readable, since a container's user is not the host's.
umask 022
mkdir -m 700 "$1"
cd "$1"

random() { od -An -N32 -tx1 /dev/urandom | tr -d ' \n'; }
owner=$(random) app=$(random) backup=$(random) broker=$(random)

random >secret_key
random >metrics_token
random >postgres_password
touch openai_api_key anthropic_api_key
echo "postgresql://aaramse_owner:$owner@$postgres/aaramse" >owner_database_url
echo "postgresql://aaramse_app:$app@$postgres/aaramse" >database_url
echo "postgresql://aaramse_backup:$backup@$postgres/aaramse" >backup_database_url
echo "redis://:$broker@$redis/0" >broker_url

cat >roles.sql <<SQL
CREATE ROLE aaramse_owner LOGIN PASSWORD '$owner';
CREATE ROLE aaramse_app LOGIN PASSWORD '$app';
CREATE ROLE aaramse_backup LOGIN PASSWORD '$backup' BYPASSRLS IN ROLE pg_read_all_data;
CREATE DATABASE aaramse OWNER aaramse_owner ENCODING 'UTF8' TEMPLATE template0;
SQL

cat >redis.conf <<CONF
requirepass $broker
# A lost message is sent again, so nothing is kept on disk.
save ""
CONF
