SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.eventstore_json(text) RETURNS jsonb
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    AS $_$ SELECT CAST(replace(replace(replace($1, E'\\\\', E'\\u005c'), E'\\u0000', E'\\\\u0000'), E'\\ud', E'\\\\ud') AS jsonb) $_$;
CREATE FUNCTION public.eventstore_refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE restrict_violation USING MESSAGE = 'Events are immutable. Use erase or compact to drop their content.'; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.eventstore_events (
    "position" bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    stream text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    micros bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    schema_version bigint NOT NULL,
    actor text COLLATE pg_catalog."C",
    run_id text COLLATE pg_catalog."C",
    parent_id text COLLATE pg_catalog."C",
    root_id text COLLATE pg_catalog."C",
    thread_id text COLLATE pg_catalog."C",
    hash text NOT NULL,
    data text,
    salt text,
    sealed text,
    digest text
);
CREATE TABLE public.eventstore_heads (
    tenant text NOT NULL COLLATE pg_catalog."C",
    stream text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    hash text NOT NULL,
    created bigint NOT NULL,
    updated bigint NOT NULL,
    kind text COLLATE pg_catalog."C",
    state text,
    name text COLLATE pg_catalog."C",
    status text COLLATE pg_catalog."C",
    run_id text COLLATE pg_catalog."C",
    parent_id text COLLATE pg_catalog."C",
    root_id text COLLATE pg_catalog."C",
    thread_id text COLLATE pg_catalog."C",
    due bigint,
    labels text
);
CREATE VIEW public.eventstore_answers AS
 SELECT e.tenant,
    e.run_id,
    e.root_id,
    e.thread_id,
    h.name AS agent,
    (e.doc #>> '{pending_id}'::text[]) AS pending_id,
    (q.doc #>> '{pending,kind}'::text[]) AS kind,
    (q.doc #>> '{pending,call_id}'::text[]) AS call_id,
    (q.doc #>> '{pending,tool}'::text[]) AS tool,
    (q.doc #> '{pending,arguments}'::text[]) AS arguments,
        CASE
            WHEN COALESCE(((e.doc #>> '{expired}'::text[]))::boolean, (1 = 0)) THEN 'expired'::text
            ELSE (e.doc #>> '{answer,type}'::text[])
        END AS decision,
    (e.doc #> '{answer,arguments}'::text[]) AS edited_arguments,
    COALESCE((e.doc #>> '{answer,note}'::text[]), (e.doc #>> '{answer,why}'::text[])) AS note,
    (e.doc #>> '{by}'::text[]) AS answered_by,
    COALESCE(((q.doc #>> '{pending,asked_at}'::text[]))::timestamp with time zone, ('1970-01-01 00:00:00+00'::timestamp with time zone + ((q.micros)::double precision * '00:00:00.000001'::interval))) AS asked_at,
    ((e.doc #>> '{at}'::text[]))::timestamp with time zone AS answered_at,
    (EXTRACT(epoch FROM (((e.doc #>> '{at}'::text[]))::timestamp with time zone - COALESCE(((q.doc #>> '{pending,asked_at}'::text[]))::timestamp with time zone, ('1970-01-01 00:00:00+00'::timestamp with time zone + ((q.micros)::double precision * '00:00:00.000001'::interval))))))::double precision AS waited_seconds
   FROM ((( SELECT eventstore_events."position",
            eventstore_events.tenant,
            eventstore_events.stream,
            eventstore_events.version,
            eventstore_events.id,
            eventstore_events.micros,
            eventstore_events.type,
            eventstore_events.schema_version,
            eventstore_events.actor,
            eventstore_events.run_id,
            eventstore_events.parent_id,
            eventstore_events.root_id,
            eventstore_events.thread_id,
            eventstore_events.hash,
            eventstore_events.data,
            eventstore_events.salt,
            eventstore_events.sealed,
            eventstore_events.digest,
            doc.doc
           FROM public.eventstore_events,
            LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
          WHERE (eventstore_events.type = 'run.answered'::text)) e
     JOIN ( SELECT eventstore_heads.tenant,
            eventstore_heads.stream,
            eventstore_heads.version,
            eventstore_heads.hash,
            eventstore_heads.created,
            eventstore_heads.updated,
            eventstore_heads.kind,
            eventstore_heads.state,
            eventstore_heads.name,
            eventstore_heads.status,
            eventstore_heads.run_id,
            eventstore_heads.parent_id,
            eventstore_heads.root_id,
            eventstore_heads.thread_id,
            eventstore_heads.due,
            eventstore_heads.labels,
            doc.doc
           FROM public.eventstore_heads,
            LATERAL public.eventstore_json(eventstore_heads.state) doc(doc)
          WHERE (eventstore_heads.kind = 'run'::text)) h ON (((h.tenant = e.tenant) AND (h.stream = e.stream))))
     LEFT JOIN ( SELECT eventstore_events."position",
            eventstore_events.tenant,
            eventstore_events.stream,
            eventstore_events.version,
            eventstore_events.id,
            eventstore_events.micros,
            eventstore_events.type,
            eventstore_events.schema_version,
            eventstore_events.actor,
            eventstore_events.run_id,
            eventstore_events.parent_id,
            eventstore_events.root_id,
            eventstore_events.thread_id,
            eventstore_events.hash,
            eventstore_events.data,
            eventstore_events.salt,
            eventstore_events.sealed,
            eventstore_events.digest,
            doc.doc
           FROM public.eventstore_events,
            LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
          WHERE (eventstore_events.type = 'run.input_requested'::text)) q ON (((q.tenant = e.tenant) AND (q.stream = e.stream) AND (q.version = ( SELECT r.version
           FROM ( SELECT eventstore_events."position",
                    eventstore_events.tenant,
                    eventstore_events.stream,
                    eventstore_events.version,
                    eventstore_events.id,
                    eventstore_events.micros,
                    eventstore_events.type,
                    eventstore_events.schema_version,
                    eventstore_events.actor,
                    eventstore_events.run_id,
                    eventstore_events.parent_id,
                    eventstore_events.root_id,
                    eventstore_events.thread_id,
                    eventstore_events.hash,
                    eventstore_events.data,
                    eventstore_events.salt,
                    eventstore_events.sealed,
                    eventstore_events.digest,
                    doc.doc
                   FROM public.eventstore_events,
                    LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
                  WHERE (eventstore_events.type = 'run.input_requested'::text)) r
          WHERE ((r.tenant = e.tenant) AND (r.stream = e.stream) AND (r.version < e.version) AND ((r.doc #>> '{pending,id}'::text[]) = (e.doc #>> '{pending_id}'::text[])))
          ORDER BY r.version DESC
         LIMIT 1)))))
  WHERE ((e.data IS NOT NULL) AND (((h.doc #>> '{forked_from}'::text[]) IS NULL) OR (e.version > ( SELECT r.version
           FROM public.eventstore_events r
          WHERE ((r.tenant = e.tenant) AND (r.stream = e.stream) AND (r.type = 'run.released'::text))
          ORDER BY r.version
         LIMIT 1))));
CREATE TABLE public.eventstore_labels (
    tenant text NOT NULL COLLATE pg_catalog."C",
    stream text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C",
    created bigint NOT NULL
);
CREATE VIEW public.eventstore_model_calls AS
 SELECT e.tenant,
    e.run_id,
    e.root_id,
    e.thread_id,
    h.name AS agent,
    (e.doc #>> '{model_call_id}'::text[]) AS call_id,
    (e.doc #>> '{model}'::text[]) AS model,
    substr(e.type, 7) AS status,
    (e.doc #>> '{error,kind}'::text[]) AS error_kind,
    COALESCE(((e.doc #>> '{usage,input_tokens}'::text[]))::bigint, (0)::bigint) AS input_tokens,
    COALESCE(((e.doc #>> '{usage,cached_input_tokens}'::text[]))::bigint, (0)::bigint) AS cached_input_tokens,
    COALESCE(((e.doc #>> '{usage,output_tokens}'::text[]))::bigint, (0)::bigint) AS output_tokens,
    COALESCE(((e.doc #>> '{usage,reasoning_tokens}'::text[]))::bigint, (0)::bigint) AS reasoning_tokens,
    COALESCE(((e.doc #>> '{cost,usd}'::text[]))::numeric, (
        CASE
            WHEN ((e.type = 'model.failed'::text) AND ((COALESCE(((e.doc #>> '{usage,input_tokens}'::text[]))::bigint, (0)::bigint) + COALESCE(((e.doc #>> '{usage,output_tokens}'::text[]))::bigint, (0)::bigint)) = 0) AND ((e.doc #> '{partial,parts}'::text[]) IS NULL)) THEN 0
            ELSE NULL::integer
        END)::numeric) AS cost_usd,
    COALESCE(((e.doc #>> '{estimated}'::text[]))::boolean, (1 = 0)) AS estimated,
    ( SELECT ('1970-01-01 00:00:00+00'::timestamp with time zone + ((r.micros)::double precision * '00:00:00.000001'::interval))
           FROM ( SELECT eventstore_events."position",
                    eventstore_events.tenant,
                    eventstore_events.stream,
                    eventstore_events.version,
                    eventstore_events.id,
                    eventstore_events.micros,
                    eventstore_events.type,
                    eventstore_events.schema_version,
                    eventstore_events.actor,
                    eventstore_events.run_id,
                    eventstore_events.parent_id,
                    eventstore_events.root_id,
                    eventstore_events.thread_id,
                    eventstore_events.hash,
                    eventstore_events.data,
                    eventstore_events.salt,
                    eventstore_events.sealed,
                    eventstore_events.digest,
                    doc.doc
                   FROM public.eventstore_events,
                    LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
                  WHERE (eventstore_events.type = 'model.requested'::text)) r
          WHERE ((r.tenant = e.tenant) AND (r.stream = e.stream) AND (r.version < e.version) AND ((r.doc #>> '{model_call_id}'::text[]) = (e.doc #>> '{model_call_id}'::text[])))
          ORDER BY r.version DESC
         LIMIT 1) AS started_at,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((e.micros)::double precision * '00:00:00.000001'::interval)) AS ended_at
   FROM (( SELECT eventstore_events."position",
            eventstore_events.tenant,
            eventstore_events.stream,
            eventstore_events.version,
            eventstore_events.id,
            eventstore_events.micros,
            eventstore_events.type,
            eventstore_events.schema_version,
            eventstore_events.actor,
            eventstore_events.run_id,
            eventstore_events.parent_id,
            eventstore_events.root_id,
            eventstore_events.thread_id,
            eventstore_events.hash,
            eventstore_events.data,
            eventstore_events.salt,
            eventstore_events.sealed,
            eventstore_events.digest,
            doc.doc
           FROM public.eventstore_events,
            LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
          WHERE (eventstore_events.type = ANY (ARRAY['model.replied'::text, 'model.failed'::text]))) e
     JOIN ( SELECT eventstore_heads.tenant,
            eventstore_heads.stream,
            eventstore_heads.version,
            eventstore_heads.hash,
            eventstore_heads.created,
            eventstore_heads.updated,
            eventstore_heads.kind,
            eventstore_heads.state,
            eventstore_heads.name,
            eventstore_heads.status,
            eventstore_heads.run_id,
            eventstore_heads.parent_id,
            eventstore_heads.root_id,
            eventstore_heads.thread_id,
            eventstore_heads.due,
            eventstore_heads.labels,
            doc.doc
           FROM public.eventstore_heads,
            LATERAL public.eventstore_json(eventstore_heads.state) doc(doc)
          WHERE (eventstore_heads.kind = 'run'::text)) h ON (((h.tenant = e.tenant) AND (h.stream = e.stream))))
  WHERE ((e.data IS NOT NULL) AND (NOT COALESCE((((COALESCE(((e.doc #>> '{usage,input_tokens}'::text[]))::bigint, (0)::bigint) + COALESCE(((e.doc #>> '{usage,output_tokens}'::text[]))::bigint, (0)::bigint)) = 0) AND (((e.doc #>> '{cost,usd}'::text[]))::numeric = (0)::numeric) AND ((e.doc #>> '{cost,source}'::text[]) = 'override'::text) AND ((e.doc #> '{cost,price}'::text[]) IS NULL)), (1 = 0))))
UNION ALL
 SELECT e.tenant,
    e.run_id,
    e.root_id,
    e.thread_id,
    h.name AS agent,
    NULL::text AS call_id,
    NULLIF((s.value #>> '{0}'::text[]), ''::text) AS model,
    substr(e.type, 7) AS status,
    NULL::text AS error_kind,
    COALESCE(((s.value #>> '{1,usage,input_tokens}'::text[]))::bigint, (0)::bigint) AS input_tokens,
    COALESCE(((s.value #>> '{1,usage,cached_input_tokens}'::text[]))::bigint, (0)::bigint) AS cached_input_tokens,
    COALESCE(((s.value #>> '{1,usage,output_tokens}'::text[]))::bigint, (0)::bigint) AS output_tokens,
    COALESCE(((s.value #>> '{1,usage,reasoning_tokens}'::text[]))::bigint, (0)::bigint) AS reasoning_tokens,
        CASE
            WHEN (((s.value #> '{1,reported,unpriced_calls}'::text[]) IS NULL) AND ((s.value #> '{1,estimated,unpriced_calls}'::text[]) IS NULL)) THEN COALESCE(((s.value #>> '{1,reported,usd}'::text[]))::numeric, ((s.value #>> '{1,estimated,usd}'::text[]))::numeric, (0)::numeric)
            ELSE NULL::numeric
        END AS cost_usd,
    (NOT ((s.value #> '{1,estimated}'::text[]) IS NULL)) AS estimated,
    NULL::timestamp with time zone AS started_at,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((e.micros)::double precision * '00:00:00.000001'::interval)) AS ended_at
   FROM (((( SELECT eventstore_events."position",
            eventstore_events.tenant,
            eventstore_events.stream,
            eventstore_events.version,
            eventstore_events.id,
            eventstore_events.micros,
            eventstore_events.type,
            eventstore_events.schema_version,
            eventstore_events.actor,
            eventstore_events.run_id,
            eventstore_events.parent_id,
            eventstore_events.root_id,
            eventstore_events.thread_id,
            eventstore_events.hash,
            eventstore_events.data,
            eventstore_events.salt,
            eventstore_events.sealed,
            eventstore_events.digest,
            doc.doc
           FROM public.eventstore_events,
            LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
          WHERE (eventstore_events.type = ANY (ARRAY['stream.compacted'::text, 'stream.erased'::text]))) t
     CROSS JOIN LATERAL jsonb_each((t.doc #> '{spent}'::text[])) s(key, value))
     JOIN ( SELECT eventstore_events."position",
            eventstore_events.tenant,
            eventstore_events.stream,
            eventstore_events.version,
            eventstore_events.id,
            eventstore_events.micros,
            eventstore_events.type,
            eventstore_events.schema_version,
            eventstore_events.actor,
            eventstore_events.run_id,
            eventstore_events.parent_id,
            eventstore_events.root_id,
            eventstore_events.thread_id,
            eventstore_events.hash,
            eventstore_events.data,
            eventstore_events.salt,
            eventstore_events.sealed,
            eventstore_events.digest,
            doc.doc
           FROM public.eventstore_events,
            LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
          WHERE (eventstore_events.type = ANY (ARRAY['model.replied'::text, 'model.failed'::text]))) e ON (((t.tenant = e.tenant) AND (t.stream = e.stream) AND (e.version = (s.key)::bigint))))
     JOIN ( SELECT eventstore_heads.tenant,
            eventstore_heads.stream,
            eventstore_heads.version,
            eventstore_heads.hash,
            eventstore_heads.created,
            eventstore_heads.updated,
            eventstore_heads.kind,
            eventstore_heads.state,
            eventstore_heads.name,
            eventstore_heads.status,
            eventstore_heads.run_id,
            eventstore_heads.parent_id,
            eventstore_heads.root_id,
            eventstore_heads.thread_id,
            eventstore_heads.due,
            eventstore_heads.labels,
            doc.doc
           FROM public.eventstore_heads,
            LATERAL public.eventstore_json(eventstore_heads.state) doc(doc)
          WHERE (eventstore_heads.kind = 'run'::text)) h ON (((h.tenant = e.tenant) AND (h.stream = e.stream))));
CREATE SEQUENCE public.eventstore_positions
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE VIEW public.eventstore_runs AS
 SELECT h.tenant,
    h.run_id,
    h.root_id,
    h.thread_id,
    h.name AS agent,
    h.parent_id,
    (h.doc #>> '{forked_from}'::text[]) AS forked_from,
    h.status,
    (h.doc #> '{labels}'::text[]) AS labels,
    (h.doc #>> '{model}'::text[]) AS model,
    (h.doc #>> '{error,kind}'::text[]) AS error_kind,
    (h.doc #>> '{error,message}'::text[]) AS error_message,
    COALESCE(((h.doc #>> '{retries}'::text[]))::bigint, (0)::bigint) AS retries,
    (((COALESCE(((h.doc #>> '{usage,input_tokens}'::text[]))::bigint, (0)::bigint) + COALESCE(((h.doc #>> '{usage,output_tokens}'::text[]))::bigint, (0)::bigint)) + COALESCE(((h.doc #>> '{estimated_usage,input_tokens}'::text[]))::bigint, (0)::bigint)) + COALESCE(((h.doc #>> '{estimated_usage,output_tokens}'::text[]))::bigint, (0)::bigint)) AS tokens_with_children,
        CASE
            WHEN ((h.doc #> '{cost}'::text[]) IS NULL) THEN (0)::numeric
            ELSE ((h.doc #>> '{cost}'::text[]))::numeric
        END AS cost_usd_with_children,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((h.created)::double precision * '00:00:00.000001'::interval)) AS started_at,
    ((h.doc #>> '{ended_at}'::text[]))::timestamp with time zone AS ended_at
   FROM ( SELECT eventstore_heads.tenant,
            eventstore_heads.stream,
            eventstore_heads.version,
            eventstore_heads.hash,
            eventstore_heads.created,
            eventstore_heads.updated,
            eventstore_heads.kind,
            eventstore_heads.state,
            eventstore_heads.name,
            eventstore_heads.status,
            eventstore_heads.run_id,
            eventstore_heads.parent_id,
            eventstore_heads.root_id,
            eventstore_heads.thread_id,
            eventstore_heads.due,
            eventstore_heads.labels,
            doc.doc
           FROM public.eventstore_heads,
            LATERAL public.eventstore_json(eventstore_heads.state) doc(doc)
          WHERE (eventstore_heads.kind = 'run'::text)) h;
CREATE VIEW public.eventstore_tasks AS
 SELECT h.tenant,
    (h.doc #>> '{id}'::text[]) AS task_id,
    h.root_id,
    h.thread_id,
    h.parent_id,
    h.name AS kind,
    h.status,
    (h.doc #> '{labels}'::text[]) AS labels,
    (h.doc #>> '{worker}'::text[]) AS worker,
    COALESCE(((h.doc #>> '{failures}'::text[]))::bigint, (0)::bigint) AS failures,
    (h.doc #>> '{error,kind}'::text[]) AS error_kind,
    (h.doc #>> '{error,message}'::text[]) AS error_message,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((h.created)::double precision * '00:00:00.000001'::interval)) AS created_at,
    ((h.doc #>> '{started_at}'::text[]))::timestamp with time zone AS started_at,
    ((h.doc #>> '{ended_at}'::text[]))::timestamp with time zone AS ended_at,
    ((h.doc #>> '{deadline}'::text[]))::timestamp with time zone AS deadline
   FROM ( SELECT eventstore_heads.tenant,
            eventstore_heads.stream,
            eventstore_heads.version,
            eventstore_heads.hash,
            eventstore_heads.created,
            eventstore_heads.updated,
            eventstore_heads.kind,
            eventstore_heads.state,
            eventstore_heads.name,
            eventstore_heads.status,
            eventstore_heads.run_id,
            eventstore_heads.parent_id,
            eventstore_heads.root_id,
            eventstore_heads.thread_id,
            eventstore_heads.due,
            eventstore_heads.labels,
            doc.doc
           FROM public.eventstore_heads,
            LATERAL public.eventstore_json(eventstore_heads.state) doc(doc)
          WHERE (eventstore_heads.kind = 'task'::text)) h;
CREATE VIEW public.eventstore_tool_calls AS
 SELECT e.tenant,
    e.run_id,
    e.root_id,
    e.thread_id,
    h.name AS agent,
    e.call_id,
    COALESCE((s.doc #>> '{name}'::text[]), (a.doc #>> '{name}'::text[])) AS tool,
    COALESCE(COALESCE((c.doc #>> '{arguments}'::text[]), (c.doc #>> '{answer,arguments}'::text[])), COALESCE((a.doc #>> '{arguments}'::text[]), (a.doc #>> '{answer,arguments}'::text[]))) AS arguments,
    COALESCE((a.doc #>> '{arguments}'::text[]), (a.doc #>> '{answer,arguments}'::text[])) AS model_arguments,
        CASE o.type
            WHEN 'tool.returned'::text THEN 'returned'::text
            WHEN 'tool.failed'::text THEN 'failed'::text
            WHEN 'tool.intervened'::text THEN 'replaced'::text
            ELSE 'open'::text
        END AS status,
    COALESCE((o.doc #>> '{result}'::text[]), (o.doc #>> '{value}'::text[])) AS result,
    (o.doc #>> '{error,kind}'::text[]) AS error_kind,
    (o.doc #>> '{error,message}'::text[]) AS error_message,
    e.tries,
    e.fee_usd,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((a.micros)::double precision * '00:00:00.000001'::interval)) AS asked_at,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((e.started)::double precision * '00:00:00.000001'::interval)) AS started_at,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((o.micros)::double precision * '00:00:00.000001'::interval)) AS ended_at
   FROM (((((( SELECT e_1.tenant,
            e_1.stream,
            e_1.run_id,
            e_1.root_id,
            e_1.thread_id,
            COALESCE((e_1.doc #>> '{tool_call_id}'::text[]), (e_1.doc #>> '{call_id}'::text[]), split_part((e_1.doc #>> '{pending_id}'::text[]), chr(58), 1)) AS call_id,
            max(
                CASE
                    WHEN (e_1.type = 'tool.call_complete'::text) THEN e_1.version
                    ELSE NULL::bigint
                END) AS asked,
            max(
                CASE
                    WHEN ((e_1.type <> 'tool.call_complete'::text) AND (COALESCE((e_1.doc #>> '{arguments}'::text[]), (e_1.doc #>> '{answer,arguments}'::text[])) IS NOT NULL)) THEN e_1.version
                    ELSE NULL::bigint
                END) AS changed,
            max(
                CASE
                    WHEN (e_1.type = 'tool.started'::text) THEN e_1.version
                    ELSE NULL::bigint
                END) AS begun,
            max(
                CASE
                    WHEN ((e_1.type = ANY (ARRAY['tool.returned'::text, 'tool.failed'::text])) OR ((e_1.doc #>> '{outcome}'::text[]) = 'replace'::text)) THEN e_1.version
                    ELSE NULL::bigint
                END) AS ended,
            max(e_1.version) AS latest,
            min(
                CASE
                    WHEN ((e_1.type = 'tool.started'::text) AND (NOT COALESCE(((e_1.doc #>> '{copied}'::text[]))::boolean, (1 = 0)))) THEN e_1.micros
                    ELSE NULL::bigint
                END) AS started,
            count(
                CASE
                    WHEN ((e_1.type = 'tool.started'::text) AND (NOT COALESCE(((e_1.doc #>> '{copied}'::text[]))::boolean, (1 = 0)))) THEN 1
                    ELSE NULL::integer
                END) AS tries,
            COALESCE(sum(((e_1.doc #>> '{fee}'::text[]))::numeric), (0)::numeric) AS fee_usd
           FROM ( SELECT eventstore_events."position",
                    eventstore_events.tenant,
                    eventstore_events.stream,
                    eventstore_events.version,
                    eventstore_events.id,
                    eventstore_events.micros,
                    eventstore_events.type,
                    eventstore_events.schema_version,
                    eventstore_events.actor,
                    eventstore_events.run_id,
                    eventstore_events.parent_id,
                    eventstore_events.root_id,
                    eventstore_events.thread_id,
                    eventstore_events.hash,
                    eventstore_events.data,
                    eventstore_events.salt,
                    eventstore_events.sealed,
                    eventstore_events.digest,
                    doc.doc
                   FROM public.eventstore_events,
                    LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
                  WHERE (eventstore_events.type = ANY (ARRAY['tool.call_complete'::text, 'tool.started'::text, 'run.answered'::text, 'tool.returned'::text, 'tool.failed'::text, 'tool.intervened'::text]))) e_1
          WHERE (e_1.data IS NOT NULL)
          GROUP BY e_1.tenant, e_1.stream, e_1.run_id, e_1.root_id, e_1.thread_id, COALESCE((e_1.doc #>> '{tool_call_id}'::text[]), (e_1.doc #>> '{call_id}'::text[]), split_part((e_1.doc #>> '{pending_id}'::text[]), chr(58), 1))) e
     JOIN ( SELECT eventstore_heads.tenant,
            eventstore_heads.stream,
            eventstore_heads.version,
            eventstore_heads.hash,
            eventstore_heads.created,
            eventstore_heads.updated,
            eventstore_heads.kind,
            eventstore_heads.state,
            eventstore_heads.name,
            eventstore_heads.status,
            eventstore_heads.run_id,
            eventstore_heads.parent_id,
            eventstore_heads.root_id,
            eventstore_heads.thread_id,
            eventstore_heads.due,
            eventstore_heads.labels,
            doc.doc
           FROM public.eventstore_heads,
            LATERAL public.eventstore_json(eventstore_heads.state) doc(doc)
          WHERE (eventstore_heads.kind = 'run'::text)) h ON (((h.tenant = e.tenant) AND (h.stream = e.stream))))
     LEFT JOIN ( SELECT eventstore_events."position",
            eventstore_events.tenant,
            eventstore_events.stream,
            eventstore_events.version,
            eventstore_events.id,
            eventstore_events.micros,
            eventstore_events.type,
            eventstore_events.schema_version,
            eventstore_events.actor,
            eventstore_events.run_id,
            eventstore_events.parent_id,
            eventstore_events.root_id,
            eventstore_events.thread_id,
            eventstore_events.hash,
            eventstore_events.data,
            eventstore_events.salt,
            eventstore_events.sealed,
            eventstore_events.digest,
            doc.doc
           FROM public.eventstore_events,
            LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
          WHERE (eventstore_events.type = 'tool.call_complete'::text)) a ON (((a.tenant = e.tenant) AND (a.stream = e.stream) AND (a.version = e.asked))))
     LEFT JOIN ( SELECT eventstore_events."position",
            eventstore_events.tenant,
            eventstore_events.stream,
            eventstore_events.version,
            eventstore_events.id,
            eventstore_events.micros,
            eventstore_events.type,
            eventstore_events.schema_version,
            eventstore_events.actor,
            eventstore_events.run_id,
            eventstore_events.parent_id,
            eventstore_events.root_id,
            eventstore_events.thread_id,
            eventstore_events.hash,
            eventstore_events.data,
            eventstore_events.salt,
            eventstore_events.sealed,
            eventstore_events.digest,
            doc.doc
           FROM public.eventstore_events,
            LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
          WHERE (eventstore_events.type = ANY (ARRAY['tool.intervened'::text, 'run.answered'::text]))) c ON (((c.tenant = e.tenant) AND (c.stream = e.stream) AND (c.version = e.changed))))
     LEFT JOIN ( SELECT eventstore_events."position",
            eventstore_events.tenant,
            eventstore_events.stream,
            eventstore_events.version,
            eventstore_events.id,
            eventstore_events.micros,
            eventstore_events.type,
            eventstore_events.schema_version,
            eventstore_events.actor,
            eventstore_events.run_id,
            eventstore_events.parent_id,
            eventstore_events.root_id,
            eventstore_events.thread_id,
            eventstore_events.hash,
            eventstore_events.data,
            eventstore_events.salt,
            eventstore_events.sealed,
            eventstore_events.digest,
            doc.doc
           FROM public.eventstore_events,
            LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
          WHERE (eventstore_events.type = 'tool.started'::text)) s ON (((s.tenant = e.tenant) AND (s.stream = e.stream) AND (s.version = e.begun))))
     LEFT JOIN ( SELECT eventstore_events."position",
            eventstore_events.tenant,
            eventstore_events.stream,
            eventstore_events.version,
            eventstore_events.id,
            eventstore_events.micros,
            eventstore_events.type,
            eventstore_events.schema_version,
            eventstore_events.actor,
            eventstore_events.run_id,
            eventstore_events.parent_id,
            eventstore_events.root_id,
            eventstore_events.thread_id,
            eventstore_events.hash,
            eventstore_events.data,
            eventstore_events.salt,
            eventstore_events.sealed,
            eventstore_events.digest,
            doc.doc
           FROM public.eventstore_events,
            LATERAL public.eventstore_json(eventstore_events.data) doc(doc)
          WHERE (eventstore_events.type = ANY (ARRAY['tool.returned'::text, 'tool.failed'::text, 'tool.intervened'::text]))) o ON (((o.tenant = e.tenant) AND (o.stream = e.stream) AND (o.version = e.ended) AND (o.version > COALESCE(e.begun, (0)::bigint)))))
  WHERE ((e.asked IS NOT NULL) AND (((h.doc #>> '{forked_from}'::text[]) IS NULL) OR (e.latest > ( SELECT r.version
           FROM public.eventstore_events r
          WHERE ((r.tenant = e.tenant) AND (r.stream = e.stream) AND (r.type = 'run.released'::text))
          ORDER BY r.version
         LIMIT 1))));
CREATE TABLE public.eventstore_version (
    version_num character varying(32) NOT NULL
);
INSERT INTO public.eventstore_events VALUES (1, '', '@budget/team', 1, 'evt_d7128320a4510c9c07406445', 1799057694565368, 'budget.opened', 1, NULL, NULL, NULL, NULL, NULL, '9eba6def5b88203a6eba21305ecf5407d12bca10e170c58851f7e75da510dc09', '{"at":"2027-01-04T10:14:54.563621Z","account":"team","budget":{"usd":"10"}}', 'a23c3e01d0748360c388be03704daf2e', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (2, '', '@run/finished', 1, 'evt_b04f126f3826d57a8e1c53c3', 1799057694584618, 'run.started', 1, NULL, 'finished', NULL, 'finished', 'finished', '78439f56b9269f2e0fc8465d2872f22e9f85da9565690153fe56a67aa448abf6', '{"run_id":"finished","agent":"shop","input":"Refund order 7. My password is [redacted:password]","at":"2027-01-04T10:14:54.582447Z","root_id":"finished","thread_id":"finished","labels":{"order":"7"},"access":{},"accounts":["team"]}', 'd96548b6816c9ec2caba4fc51d44a36d', 'c6d1888b52ed:x8SoIkJbmg4nACh4EvLdA8fuiQQmQBFSkO5jQk/lDR6O69tzpVlCsuRIldlvNBeWBc6WcCsydTncYCQVF9uoAWjI5MAb7YY6aEMONINFrvmPgnyntsY/67Q2KNwH5OS/orN4RbzEMCwlCGepN0z18DkeQRVMTp5+pq13YYc+SBSNgB3vGEcP4s8Ayt9aJVlM0No7a2tz+f7zxQkiSx97LTAhBtN+2BT2KEe70cryalSlhTWzM/OUcwsPS7bKdfPB6jPVKlhxeIZ3dr8ty8dwnECu/yPYpfT1ZNItEx+QTUyB4z+of27v3IvroChKXCLM5Y9ybyunbk0=', NULL);
INSERT INTO public.eventstore_events VALUES (3, '', '@run/finished', 2, 'evt_30578094e31b26f16e470b2d', 1799057694584618, 'run.taken', 1, NULL, 'finished', NULL, 'finished', 'finished', '4468a54eeb4cd9e1e02da4eadff94b049d633c89c122ce648f5b7b11b5a06d65', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:24.582447Z","at":"2027-01-04T10:14:54.582447Z"}', '7ff0a2f944863bf3b36b26a7bd45f331', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (4, '', '@thread/finished', 1, 'evt_abc896f60a8f559e1a985ee9', 1799057694584526, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'finished', 'aea8ce01063ee7fa0cad0369fe584cbee7c44ffe9adc6ec0a86e220bee027565', '{"thread_id":"finished","run_id":"finished"}', '10afa48270809e14550975faf9aafe46', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (5, '', '@budget/team', 2, 'evt_c30111282cab98e44b889ace', 1799057694595241, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, 'aa6951a71a2fc2c7af8b1a3dce01fc8a2d250bdf2b27bdf9a268237bb2a0b63a', '{"at":"2027-01-04T10:14:54.593192Z","hold_id":"finished/m1","input_tokens":99,"granted_output":16384,"run_id":"finished","model":"scripted:script"}', '8f182e9fdec8166c83d46dfe3996ed3b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (6, '', '@budget/team', 3, 'evt_dfc5aa15616e8231bcaca30b', 1799057694595241, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, '09d8ba3464e9cce29d3ba675405e62c15498584c6b86fb87473ce0b5a80c29e7', '{"at":"2027-01-04T10:14:54.593192Z","hold_id":"finished/m1","held":{"amount":{"usd":"0.164038","calls":1,"input_tokens":99,"cached_input_tokens":99,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-04T11:14:54.593192Z","run_id":"finished","model":"scripted:script","price":{"input":"2","output":"10"}}}', 'cf4028efbc0797d2130736a83006ee2a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (7, '', '@run/finished', 3, 'evt_c1b90a11a0b911a3dae59694', 1799057694595156, 'run.setup_changed', 1, NULL, 'finished', NULL, 'finished', 'finished', '8d9d5d93875e40a61cfe9b5012c9f61bc679a87d653517c759e4e6c8f455be54', '{"setup":{"model":{"vendor":"scripted","name":"script"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"],"additionalProperties":false}}]}}', 'ba2a849a17b9d228fe03adc2d55602da', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (8, '', '@run/finished', 4, 'evt_9b78f6b0c854ba2d492771ac', 1799057694595156, 'model.requested', 1, NULL, 'finished', NULL, 'finished', 'finished', '6fd54cb3fa4d8ca1dcb01de0795d2c67a47f89bbf16c71b3f322e2add85742ca', '{"model_call_id":"m1","forecast":{"input_tokens":99,"price":{"input":"2","output":"10"}}}', 'eec0d2d0dd370a2aa04167882bfe39ac', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (9, '', '@budget/team', 4, 'evt_f2201577aab0b2c75abb2833', 1799057694604176, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '65569a478b701be93e45fa3f9e66f9cb0775311628e47486c7f37682e56c748e', '{"at":"2027-01-04T10:14:54.602297Z","amount":{"usd":"0.00011","calls":1,"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"hold_id":"finished/m1","cost":{"usd":"0.00011","source":"override"},"run_id":"finished","model":"scripted:script"}', 'edfbb0fdbb6854860bdb5c789f115404', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (10, '', '@budget/team', 5, 'evt_787042caeaf93a8af8fe4484', 1799057694604176, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, 'd2fd0425802d8d4aa74c45e95b5acacbd6af95ed624936a4b73250c73921da62', '{"at":"2027-01-04T10:14:54.602297Z","hold_id":"finished/m1","refund":{"usd":"0.163928","input_tokens":89,"cached_input_tokens":99,"output_tokens":16375,"reasoning_tokens":16380},"overrun":{"usd":"0"},"run_id":"finished","model":"scripted:script"}', 'a0618e2aac3c40b827fc241bc9b4a375', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (11, '', '@run/finished', 5, 'evt_e87312b771ed85e081d6f5fa', 1799057694604097, 'model.reasoning', 1, NULL, 'finished', NULL, 'finished', 'finished', '4cb3cda4fe70a2fb8cfb753fdfaf863dddda69b9ec5541f3f6a258a6c912502a', '{"model_call_id":"m1","text":"It was broken."}', '3fd538b7b62a0a66dadf87a2a51508f9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (12, '', '@run/finished', 6, 'evt_4f2ec9c86d17903822adb9a5', 1799057694604097, 'model.replied', 1, NULL, 'finished', NULL, 'finished', 'finished', '13b688536059587971f814e82c48bd0a663645a6c71aab2d16f9263ce0cf371b', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"reasoning","text":"It was broken."},{"type":"tool_call","name":"refund","arguments":"{\"order\": 7}","id":"m1-t1"}]},"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":{"usd":"0.00011","source":"override"},"model":"scripted:script"}', '85e3e9dcc0c507ff9e21583bcc52b681', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (13, '', '@run/finished', 7, 'evt_6dfb349d4a3a3a1ae90c382a', 1799057694604097, 'tool.call_complete', 1, NULL, 'finished', NULL, 'finished', 'finished', '9a494c98f79458018233350f91999f55f643271a2347b98590719c0249014109', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 7}"}', 'bef58a8ee4b78496600d3caada854c24', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (14, '', '@run/finished', 8, 'evt_9687f2b0e853920e1aa0d9f7', 1799057694604097, 'run.input_requested', 1, NULL, 'finished', NULL, 'finished', 'finished', 'd91a155e2b8eca9e943ff8562fd73fb4040a45d5f55a9db081a23c2240eff627', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7},"asked_at":"2027-01-04T10:14:54.590270Z"}}', 'aed04d9ea1a6513bd9223db436fccb9e', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (15, '', '@run/finished', 9, 'evt_60b6808470f3af7136dffd4b', 1799057694604097, 'run.paused', 1, NULL, 'finished', NULL, 'finished', 'finished', '78e375b4231209a72c7c3948cfdc538c8c71134761db5188c165ec3bc5a95156', '{"at":"2027-01-04T10:14:54.590427Z"}', '2fc528115d237d4a07fc9d1dbaae3492', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (16, '', '@run/paused', 1, 'evt_9cdd40da2cd73cc2cfa83800', 1799057694614743, 'run.started', 1, NULL, 'paused', NULL, 'paused', 'paused', '34cc84f52677cb2d566d0ba8db92ac9dc3ea6338e05eacf3b9ab8d1b247f0c26', '{"run_id":"paused","agent":"shop","input":"Refund order 7. My password is [redacted:password]","at":"2027-01-04T10:14:54.612837Z","root_id":"paused","thread_id":"paused","labels":{"order":"7"},"access":{},"accounts":["team"]}', 'be43fc54e3517817e980620f8874a4c7', 'c6d1888b52ed:DfFBpBXLe6qooIE3cCOgSuC8BZl2YjH7BmpcSRwxHqi0CaEJtJMMzYmDfnAa6mfJHfGrmSBqqqA54rZcawGgRhi/881LFdat0ngCUTee8Ne/+xDwAQAwKOuv/uJCF/XVdAo/Q2A2fluEZXiLmOrHVmwALKZjPnEPXm/JoP9RGKtqdt/EZL9Q74o7RfPQYuDsaDNUG4zyfTCoVwDCtv+wO51BCn2FXhi0A4DKEHdl49nl8uM/KYpR6GIHsJD/wVinwtOZtWHIl/ylIe33sOt5XFNHQ7gIZJNYayXS7MZnFE/FeXzpwvzOFf8KzuoeLHfaT5Q=', NULL);
INSERT INTO public.eventstore_events VALUES (17, '', '@run/paused', 2, 'evt_9f64088508c63b1a4e304362', 1799057694614743, 'run.taken', 1, NULL, 'paused', NULL, 'paused', 'paused', '8bf57ffaf09b927fff84116ff42ae50b3a709907766b1d944bedb55163c8bba4', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:24.612837Z","at":"2027-01-04T10:14:54.612837Z"}', 'cdf859ab9c0f7cee58079011e860ab0b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (18, '', '@thread/paused', 1, 'evt_9b6bbc41230effe6c1c8b7dc', 1799057694614689, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'paused', 'f5cb107c88d2f36ecf9128ed9a307b14c569707bdf4980d0280b7446d78358a7', '{"thread_id":"paused","run_id":"paused"}', '81efc91322c376950d77c81089a75193', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (19, '', '@budget/team', 6, 'evt_579ad2ceceb1c0b4d039e912', 1799057694620352, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, '4dda69a80d8c86709f3bc24ea8f9c42b1f6ad769aeeef4c41e7f5439cada13c3', '{"at":"2027-01-04T10:14:54.618397Z","hold_id":"paused/m1","input_tokens":99,"granted_output":16384,"run_id":"paused","model":"scripted:script"}', 'e3dc3886952382d2948493eabd0397b7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (20, '', '@budget/team', 7, 'evt_98b5018d07f59153af34947c', 1799057694620352, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, 'b7623f412f3c5548f418710f11da4d7bc445decee77eb40af511faf32e1b58c7', '{"at":"2027-01-04T10:14:54.618397Z","hold_id":"paused/m1","held":{"amount":{"usd":"0.164038","calls":1,"input_tokens":99,"cached_input_tokens":99,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-04T11:14:54.618397Z","run_id":"paused","model":"scripted:script","price":{"input":"2","output":"10"}}}', '4989e23d31aca8ec7a449512e9d7bec4', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (21, '', '@run/paused', 3, 'evt_873fd8eb5ee0eabc02e9de0b', 1799057694620252, 'run.setup_changed', 1, NULL, 'paused', NULL, 'paused', 'paused', 'e5fb4189301c442649782c9f6d374ca8c677c694553a26e6affd576a3a6519f4', '{"setup":{"model":{"vendor":"scripted","name":"script"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"],"additionalProperties":false}}]}}', 'c8a1aeb812ee93d056d3ff5942daaf6c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (22, '', '@run/paused', 4, 'evt_d2a5cd9e3a9085702106b3f7', 1799057694620252, 'model.requested', 1, NULL, 'paused', NULL, 'paused', 'paused', 'bfefb1e0ced0ddb62bf65c92767a8b2067f1da9f2366b9e8ef84f82260a38d48', '{"model_call_id":"m1","forecast":{"input_tokens":99,"price":{"input":"2","output":"10"}}}', 'c2700b2c72035f08650227c7f2ae6fcd', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (23, '', '@budget/team', 8, 'evt_8f31b37d00add105ed963d03', 1799057694626013, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, 'd60feed0dc3cc6fd38f6fb98c9e02da7a2705be037cc9c82c0a625acaca2a8c8', '{"at":"2027-01-04T10:14:54.624171Z","amount":{"usd":"0.00011","calls":1,"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"hold_id":"paused/m1","cost":{"usd":"0.00011","source":"override"},"run_id":"paused","model":"scripted:script"}', '2dd3ebcf84037bdb3e4e077e37f2e085', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (24, '', '@budget/team', 9, 'evt_128e08ee5cd8371ccc865112', 1799057694626013, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, 'e995c4e74f9a608eb6f2b785f65d5328676e3e8768453d48b502eb8fea6a0ba6', '{"at":"2027-01-04T10:14:54.624171Z","hold_id":"paused/m1","refund":{"usd":"0.163928","input_tokens":89,"cached_input_tokens":99,"output_tokens":16375,"reasoning_tokens":16380},"overrun":{"usd":"0"},"run_id":"paused","model":"scripted:script"}', 'b4474b34aadc11366ff4a6c60ecee970', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (25, '', '@run/paused', 5, 'evt_e194f6869ba4845f0d7075f1', 1799057694625919, 'model.reasoning', 1, NULL, 'paused', NULL, 'paused', 'paused', '0b6a52cc14f7d0c1bcbc498347514ce5a6e0f2ea6ef44536c569e1de67cae462', '{"model_call_id":"m1","text":"It was broken."}', '28cb8c8c7bce768464661ac7149575eb', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (26, '', '@run/paused', 6, 'evt_f0d8f6480ded2892b6554426', 1799057694625919, 'model.replied', 1, NULL, 'paused', NULL, 'paused', 'paused', '76fe535da61e0346980b3d9bfba7c4516f61c5097310201008d2b9eed00b7654', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"reasoning","text":"It was broken."},{"type":"tool_call","name":"refund","arguments":"{\"order\": 7}","id":"m1-t1"}]},"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":{"usd":"0.00011","source":"override"},"model":"scripted:script"}', 'f658642e58e3d5cc8077e111c7553102', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (27, '', '@run/paused', 7, 'evt_b4a82c36175448b3127c4c3e', 1799057694625919, 'tool.call_complete', 1, NULL, 'paused', NULL, 'paused', 'paused', 'c94f623282a0d3f09e65d82ed3b56334152222b79c98beb59909ac71ca7841a4', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 7}"}', '36ad30823406e34edef4be42fca888c9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (28, '', '@run/paused', 8, 'evt_964d9f78dc7b9eb15bfe599b', 1799057694625919, 'run.input_requested', 1, NULL, 'paused', NULL, 'paused', 'paused', '5a5fcf854772e4e8a301d292b59195bd3fc06438ee07c4bb859191cab768327d', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7},"asked_at":"2027-01-04T10:14:54.620166Z"}}', 'f15e787c79769493bd8d76a0e4ee1ac4', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (29, '', '@run/paused', 9, 'evt_62b1da198da333f717e9c596', 1799057694625919, 'run.paused', 1, NULL, 'paused', NULL, 'paused', 'paused', '7837b1102f24d0440115f9c557d3772a0ebb6ed8284ccc7d26c18637c511d2dd', '{"at":"2027-01-04T10:14:54.620339Z"}', '927ecfe5338bd85c3831706fe1c17872', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (30, '', '@run/finished', 10, 'evt_bb9aa99c01af32db6408491d', 1799057694640261, 'run.answered', 1, NULL, 'finished', NULL, 'finished', 'finished', '685bc5705f3870f590eb265549cd4d97192cd6fa653b575328c564b95f2afe07', '{"pending_id":"m1-t1:approval","answer":{"type":"approve"},"at":"2027-01-04T10:14:54.639645Z"}', '5db10a960bce91d4c3ecc016333eb92b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (31, '', '@run/finished', 11, 'evt_d260317890d6242daee36909', 1799057694653198, 'run.taken', 1, NULL, 'finished', NULL, 'finished', 'finished', 'f47a6fa752329a95d9fb86c7279d03aa3941a56fdcf46d9d208018ab6417ba03', '{"fence":2,"owner":"host:11567","until":"2027-01-04T10:15:24.652818Z","at":"2027-01-04T10:14:54.652818Z"}', '593fe1c6d2468ab6abb3316f950edbe9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (32, '', '@budget/team', 10, 'evt_f726f287104e32e7a87fc5b6', 1799057694661441, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '286a4f6e4e13dd989a422ec168c3261b7cf5b378c3aa5f7bcd1c304ea912f62d', '{"at":"2027-01-04T10:14:54.661018Z","amount":{"usd":"0","tool_calls":1},"run_id":"finished"}', '047297acae9a47a1e7f138c87b868a76', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (33, '', '@run/finished', 12, 'evt_203cf94bc47b4aabbbe306c7', 1799057694661377, 'tool.started', 1, NULL, 'finished', NULL, 'finished', 'finished', '1f6cfd0db085940b9fe3ac761fbe9259e64feee9c118b1d4ff8a644e936e003a', '{"tool_call_id":"m1-t1","name":"refund","once":true}', 'ecd375c32a03ee84b160053ec1cddd76', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (34, '', '@budget/team', 11, 'evt_e6a8f1c1f37db7de902af695', 1799057694665027, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, 'c3be7ee9b2bf7ce03cc4ccb5273fec08f72e6638349dccf16fb04f0bd37cf3f9', '{"at":"2027-01-04T10:14:54.664191Z","hold_id":"finished/m2","input_tokens":164,"granted_output":16384,"run_id":"finished","model":"scripted:script"}', '11e22a0056368e9da51efc24456eebe7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (35, '', '@budget/team', 12, 'evt_f18ae82e9605027ac6db83f4', 1799057694665027, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, 'c243de151669a4e10429ad0b4d62a7ad8a5dd67d5a0fddc85f248eb52f2b4e0c', '{"at":"2027-01-04T10:14:54.664191Z","hold_id":"finished/m2","held":{"amount":{"usd":"0.164168","calls":1,"input_tokens":164,"cached_input_tokens":164,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-04T11:14:54.664191Z","run_id":"finished","model":"scripted:script","price":{"input":"2","output":"10"}}}', 'cd10409ac148b8e3c36a6ff875f1dc17', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (36, '', '@run/finished', 13, 'evt_396c40cc63b35199e6f8e308', 1799057694664908, 'tool.returned', 1, NULL, 'finished', NULL, 'finished', 'finished', 'dc3713eab0f44c8c903d2cf94c9f4dd9cb086889159c21cdfd69bd5d51e46e1c', '{"tool_call_id":"m1-t1","result":"Order 7 is refunded."}', '6edb2f4ab1c06dce2e3d58ccc8c5ac8b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (37, '', '@run/finished', 14, 'evt_0f97d954d9759c7666a66862', 1799057694664908, 'model.requested', 1, NULL, 'finished', NULL, 'finished', 'finished', '3647bb6d6136316a2bd7e889ffcf31a5a57a73c5fa99ec5c769bf855047b98ec', '{"model_call_id":"m2","forecast":{"input_tokens":164,"price":{"input":"2","output":"10"}}}', '806de97ffe26e1043ac3d8b1df9c3fc7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (64, '', '@thread/chat', 4, 'evt_f448725f9717175610720eaa', 1799057694777275, 'thread.runs_excluded', 1, NULL, NULL, NULL, NULL, 'chat', '91dd57059d85ecf3fa2fcc38119eb8a58e66351b09354bb511c3f8289b22c55d', '{"run_ids":["erased"]}', 'd7b8780a55b7a43a4dbba68a89b9ed76', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (38, '', '@budget/team', 13, 'evt_0029c10098765a070b90402b', 1799057694667603, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '56217f5e842bae81a75582734477bc214965840594723aab7c58c5a90655237c', '{"at":"2027-01-04T10:14:54.667122Z","amount":{"usd":"0.00008","calls":1,"input_tokens":15,"output_tokens":5},"hold_id":"finished/m2","cost":{"usd":"0.00008","source":"override"},"run_id":"finished","model":"scripted:script"}', '810ab36351464879b5c24cb8d74ccb94', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (39, '', '@budget/team', 14, 'evt_d619148edaa5775b81f5a55e', 1799057694667603, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, '946fea11507d5f951fcdbd874d4de790e1b97bed8d99414b0b9e5bc22671deb4', '{"at":"2027-01-04T10:14:54.667122Z","hold_id":"finished/m2","refund":{"usd":"0.164088","input_tokens":149,"cached_input_tokens":164,"output_tokens":16379,"reasoning_tokens":16384},"overrun":{"usd":"0"},"run_id":"finished","model":"scripted:script"}', 'b9d7d41b5198abd3828a7e14d4c4ce9a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (40, '', '@run/finished', 15, 'evt_abaf3d0ddae3dca03e47843d', 1799057694667538, 'model.text', 1, NULL, 'finished', NULL, 'finished', 'finished', 'bd9a30c2e39b2209a734f63333b40346936db10dbba2b687daa60adf2d05ad26', '{"model_call_id":"m2","text":"Order 7 is refunded."}', '0d931d385458519b10a79b9e3af1b146', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (41, '', '@run/finished', 16, 'evt_2157ad67d468b80b2871ccc9', 1799057694667538, 'model.replied', 1, NULL, 'finished', NULL, 'finished', 'finished', '7292b541208bc1afdd5f4dbeb5103ccb1851fc84ff4fdf28f59e702fc633846f', '{"model_call_id":"m2","reply":{"type":"reply","parts":[{"type":"text","text":"Order 7 is refunded."}]},"usage":{"input_tokens":15,"output_tokens":5},"cost":{"usd":"0.00008","source":"override"},"model":"scripted:script"}', '698d61674091640da11b5a650aaaddac', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (42, '', '@run/finished', 17, 'evt_dde3cfdafdfd32b49d599185', 1799057694667538, 'run.completed', 1, NULL, 'finished', NULL, 'finished', 'finished', '8fc6ab1b81aa02a7677e31f6f43a9f6812814915aabe4d295cddc06055074188', '{"output":"Order 7 is refunded.","at":"2027-01-04T10:14:54.663480Z"}', 'db177461426caa8a759115fc65c4c01f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (43, '', '@task/ship-7', 1, 'evt_1556822d388184e4fee59a2d', 1799057694670522, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, '6570e89c90ca22da9a96aaf4c92f9c4121b0acfbccebc5e39c488859988e5999', '{"at":"2027-01-04T10:14:54.670231Z","task_id":"ship-7","kind":"ship","attempts":1,"backoff":1.0,"takeovers":5,"input":{"order":7}}', '1f0a7726c018efc399a933bc9d116e20', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (44, '', '@board/paused', 1, 'evt_4dc37d71e3cf8549ae8edde6', 1799057694676394, 'board.opened', 1, NULL, NULL, NULL, NULL, 'paused', 'af5eec5861724be7b2e7f1deb026b8960299a5438f0d1b9f2204ca4a849a4078', '{"at":"2027-01-04T10:14:54.676057Z","by":null,"thread_id":"paused","root_id":null}', 'a6f45268c5e748d65556004ddfb623e0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (45, '', '@board/paused', 2, 'evt_5b334d8cf0f5f52f6e6f83ce', 1799057694676394, 'board.card_added', 1, NULL, NULL, NULL, NULL, 'paused', '380d1119e240a7cf113378c625345ed0d8af95a744bcaa4be98e7632801e9ce3', '{"at":"2027-01-04T10:14:54.676057Z","by":null,"card_id":"task-1","changes":{"title":"Write the report"}}', 'ba5cb9f553b59809ff9e45a1550d3dc3', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (65, '', '@run/3a38d72efc6d1d5c', 1, 'evt_1adf4f7236308cb03f520b74', 1799057694788259, 'run.started', 1, NULL, '3a38d72efc6d1d5c', NULL, '3a38d72efc6d1d5c', 'trimmed', 'dab1afa8734cdf5baa684d236296cdc55038bde9db425f25050c11c6c097f0d6', '{"run_id":"3a38d72efc6d1d5c","agent":"chat","input":"a","at":"2027-01-04T10:14:54.787834Z","root_id":"3a38d72efc6d1d5c","thread_id":"trimmed","access":{}}', 'f839cbedd4acb361bdee1acc8f389f25', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (66, '', '@run/3a38d72efc6d1d5c', 2, 'evt_db7ef9a7730f05d75a3ee1da', 1799057694788259, 'run.taken', 1, NULL, '3a38d72efc6d1d5c', NULL, '3a38d72efc6d1d5c', 'trimmed', 'b8d5c3114292bad8296bd530f9c2348a52f30fcd18a9dbcc13589df0fdf7ca28', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:24.787834Z","at":"2027-01-04T10:14:54.787834Z"}', '8f4a096483d4a7d2edd60ae6950508e9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (48, '', '@thread/chat', 1, 'evt_31dfcaac69e0b1f5d09b07a9', 1799057694681185, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'chat', 'abc3e88c2de9905f17779a5e183a663a119cf328b5e0df00c62ae3199816926e', '{"thread_id":"chat","run_id":"erased"}', '1875772170e4ee8cb37cd90bc3dd0395', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (67, '', '@thread/trimmed', 1, 'evt_9a86662d70d618dea5422883', 1799057694788126, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'trimmed', 'b0366ffeba4fd5775ca2f3f9c61256eb94fb36cdadda555cca2465da2968f551', '{"thread_id":"trimmed","run_id":"3a38d72efc6d1d5c"}', 'e35a08b3f37c4b04b48ab7b9d8c901fe', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (68, '', '@run/3a38d72efc6d1d5c', 3, 'evt_f05fade4667c4a43964be3e5', 1799057694792428, 'run.setup_changed', 1, NULL, '3a38d72efc6d1d5c', NULL, '3a38d72efc6d1d5c', 'trimmed', '90b18e2ab0067b6c0132a726d06a1ee4f266d8dca63ab8df052b4537413393f9', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '0cd029184594c30590e3ccc008c081d5', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (69, '', '@run/3a38d72efc6d1d5c', 4, 'evt_cc9781fb90ee8cc5e5d5af5f', 1799057694792428, 'model.requested', 1, NULL, '3a38d72efc6d1d5c', NULL, '3a38d72efc6d1d5c', 'trimmed', 'd34c9a8b35b4a3c77c25fa329a398c69f515080652b3b909e82030d281294cf3', '{"model_call_id":"m1","forecast":{"input_tokens":24,"price":{"input":"0","output":"0"}}}', '78d6f3fe70e0dd6aeda36eb4a614c201', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (70, '', '@run/3a38d72efc6d1d5c', 5, 'evt_ca6ca91731ca273c68059f89', 1799057694796833, 'model.text', 1, NULL, '3a38d72efc6d1d5c', NULL, '3a38d72efc6d1d5c', 'trimmed', '93b9eb9d5ac17d9fc10ebbd7b8d3dca852edb06d590a9c38dbbbd9a428f57df0', '{"model_call_id":"m1","text":"I have read 1."}', 'fca8e83445090b8140f66fc9da4722a2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (81, '', '@run/3a82ca514bbf8857', 8, 'evt_2d8a78abbc1934f7a99ee2e8', 1799057694816262, 'run.completed', 1, NULL, '3a82ca514bbf8857', NULL, '3a82ca514bbf8857', 'trimmed', 'b49dbab1c2ac3779f21790f0097fc76fdd102acb6200751645a122ab496324d5', '{"output":"I have read 3.","at":"2027-01-04T10:14:54.813217Z"}', '735fc502c7ebb3c596353d6e4f7a199a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (54, '', '@run/kept', 1, 'evt_fb8f982324c0073adb2801e4', 1799057694721322, 'run.started', 1, NULL, 'kept', NULL, 'kept', 'chat', '5eebaf0e20849bc1a940acc072220af3ffe6beac609f86f3c021e4fc11536bf1', '{"run_id":"kept","agent":"chat","input":"kept","at":"2027-01-04T10:14:54.720788Z","root_id":"kept","thread_id":"chat","follows":"erased","access":{},"files":[{"media_type":"application/pdf","data":"JVBERi0xLjc=","size":8}]}', '9956cdd6da749b8f316c99d0b60cb7f8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (55, '', '@run/kept', 2, 'evt_b39ecf2e8d135463f776802a', 1799057694721322, 'run.taken', 1, NULL, 'kept', NULL, 'kept', 'chat', '19ee4d499d6a697ea62c57a751446e30d37cbc8098a0b0a4ba9572bc41d66e55', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:24.720788Z","at":"2027-01-04T10:14:54.720788Z"}', '65510fe7030ad0705a38cdb3a57bdfd6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (56, '', '@thread/chat', 2, 'evt_d639856c09bfe3b5ea03d77d', 1799057694721118, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'chat', '04c5bb4cb20f9ba65ca2f2832f560fb22fd2ac78eafccdf40528d49ce09953c3', '{"thread_id":"chat","run_id":"kept"}', '8ac8d8b9800761531c7b4b947468b661', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (57, '', '@run/kept', 3, 'evt_5602aabebffad31163ab4aa5', 1799057694725225, 'run.setup_changed', 1, NULL, 'kept', NULL, 'kept', 'chat', 'ad002ffd69bafa6e473c801be875c4fcb0dbed59e168edcf7734d9e00d3532fe', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '60713e9c605b8e2390c3a25e3ea6d9cc', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (58, '', '@run/kept', 4, 'evt_c31b33b6c9ac6fa2bd72c2e8', 1799057694725225, 'model.requested', 1, NULL, 'kept', NULL, 'kept', 'chat', '87e38205af99be33872eea8a7103993875ba8375e7a2ec6a7a75f5649ef5cd4f', '{"model_call_id":"m1","forecast":{"input_tokens":5057,"price":{"input":"0","output":"0"}}}', '46503a2adc21d71216c6cb1ba61028f3', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (59, '', '@run/kept', 5, 'evt_679346deaa1cca0c6ae064da', 1799057694729268, 'model.text', 1, NULL, 'kept', NULL, 'kept', 'chat', '5eb29e50b65031e782c47ab44ab6b174faeb3a688eb28b10e18de36deb22b9c9', '{"model_call_id":"m1","text":"I have read 3."}', 'beda7b19dacddaa20c2e2ea1115875ba', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (60, '', '@run/kept', 6, 'evt_cc4e54e8f895d49c40163222', 1799057694729268, 'model.replied', 1, NULL, 'kept', NULL, 'kept', 'chat', '61a2284e6a6cc7049c35dc88d470652a5186728405fce779139413593badd8e8', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 3."}]},"usage":{"input_tokens":6,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', 'b32cee8fc99bb406e5b1ecffcbf29bb2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (61, '', '@run/kept', 7, 'evt_2576571c4636aff6457def97', 1799057694729268, 'run.completed', 1, NULL, 'kept', NULL, 'kept', 'chat', '485c67271484874eb75382c8ade4edb0263c08d4d3fee7f04ba07cd34170830c', '{"output":"I have read 3.","at":"2027-01-04T10:14:54.725201Z"}', 'e203d9017220c75fa5950d6cbc6b2247', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (62, '', '@run/erased', 8, 'evt_b08130ed3d953b0b7ca187a9', 1799057694746964, 'stream.erased', 1, NULL, 'erased', NULL, 'erased', 'chat', '71e80a912567e1ea8862ae571f9aa55c8285df5dea3038a529ca441ce1e0659d', '{"dropped":[[1,7]],"state":"{\"id\":\"erased\",\"agent\":\"chat\",\"status\":\"completed\",\"root_id\":\"erased\",\"thread_id\":\"chat\",\"model\":\"scripted:script\",\"model_calls\":1,\"usage\":{\"input_tokens\":2,\"output_tokens\":4},\"cost\":\"0\",\"error\":{\"kind\":\"erased\",\"message\":\"Its content was erased.\"},\"started_at\":\"2027-01-04T10:14:54.680903Z\",\"ended_at\":\"2027-01-04T10:14:54.696533Z\",\"fence\":1}","spent":{"6":["scripted:script",{"reported":{"usd":"0","calls":1,"input_tokens":2,"output_tokens":4},"usage":{"input_tokens":2,"output_tokens":4}}]},"signature":"50d64ee454be422a43e0f8cbc32f610d8fc13c29c4416de5ed3b0136b7700e16b8122c11adae23980c5f27fa0cdbd9a58c660ad57f8d7f095b1dc3aa96128308"}', 'ba846e9da24754034fe29227f0b71618', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (63, '', '@thread/chat', 3, 'evt_4b41568e7e56f907de8799be', 1799057694747013, 'thread.run_erased', 1, NULL, NULL, NULL, NULL, 'chat', '1c12e88f4f6d5b2721019807cef25b62fd6e1c0d09177e99adcc1822608a94b8', '{"run_id":"erased"}', '8303694467afe25bb1d5043552daa2a1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (46, '', '@run/erased', 1, 'evt_a4263cdf933a8938fa80330e', 1799057694681232, 'run.started', 1, NULL, 'erased', NULL, 'erased', 'chat', '84571fe4a5cd10ab5176b3a5e12db22d37bb8edf320c03d2ecc9b8650733a415', NULL, NULL, NULL, '3482841b66d5369842cede1d6059cc7cb28df69af2cadd9cec0421840e91ef71');
INSERT INTO public.eventstore_events VALUES (47, '', '@run/erased', 2, 'evt_613f0a36d7bfedfc1c71d1ed', 1799057694681232, 'run.taken', 1, NULL, 'erased', NULL, 'erased', 'chat', '0fd95b77d55d09f28534d1befca1fd2025b0ce53848bb55067e97fac43d91b01', NULL, NULL, NULL, '4bf12e6e2cf9f51362e67786d1027c9c070a7e82946d58b15dd8aea780ee63dc');
INSERT INTO public.eventstore_events VALUES (49, '', '@run/erased', 3, 'evt_26a699524f79df93492935f5', 1799057694682596, 'run.setup_changed', 1, NULL, 'erased', NULL, 'erased', 'chat', '122409358837265a4f23b8f41485919204a00bbbd5f1a753014e8684b119b2a7', NULL, NULL, NULL, '28543b245fbcabd0ef97cb3bfeac8a95877794b2ab17a810f8cbbb09ea7b0dfd');
INSERT INTO public.eventstore_events VALUES (50, '', '@run/erased', 4, 'evt_17abd8295d032a39bae0a40d', 1799057694682596, 'model.requested', 1, NULL, 'erased', NULL, 'erased', 'chat', 'fc24245536bba63f291decdae50053f277f3f416eeef97b8c52f30713a56f69a', NULL, NULL, NULL, '7007bf5b4c401a10bec55f93da299d2471df7cf7ff73b65781525be30b90feb0');
INSERT INTO public.eventstore_events VALUES (51, '', '@run/erased', 5, 'evt_bc74f998b927a489e19db5a7', 1799057694698003, 'model.text', 1, NULL, 'erased', NULL, 'erased', 'chat', '2bcebcf595a586d271a2ea5bbe60da29b9997bb575146344c22f00eeb7148aaf', NULL, NULL, NULL, '5e9173da21b9876f20185cec4f9ebe851f8671a03a16a823afcbae67cd16b8b8');
INSERT INTO public.eventstore_events VALUES (52, '', '@run/erased', 6, 'evt_ccbb22087b48b426ee740ad1', 1799057694698003, 'model.replied', 1, NULL, 'erased', NULL, 'erased', 'chat', '17c385348805ffff7888375bc33d2d89868093b3b2e06962f6c2ecac208181ed', NULL, NULL, NULL, '25dd1f80ac93a639b8e97e0a72df6bd4231882be4889e0a744dbcd29d186611b');
INSERT INTO public.eventstore_events VALUES (53, '', '@run/erased', 7, 'evt_2ed11e72f197ddfc60795e7a', 1799057694698003, 'run.completed', 1, NULL, 'erased', NULL, 'erased', 'chat', 'f429a9fc4841f25e42355b0c7c045fea3c4551de99898c19f4ce7f4e893fb399', NULL, NULL, NULL, 'dc08ec138f5f51cafe36ba2659b7382ce3c61d47901f6a3259d93278fed4edf5');
INSERT INTO public.eventstore_events VALUES (71, '', '@run/3a38d72efc6d1d5c', 6, 'evt_833c7125d11c3cbcad57ed5a', 1799057694796833, 'model.replied', 1, NULL, '3a38d72efc6d1d5c', NULL, '3a38d72efc6d1d5c', 'trimmed', '1fbff315345fe19cbe67daaae378ea41b037e691d45493927c02c7175d976896', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 1."}]},"usage":{"input_tokens":1,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', '2e1888fdb6bd9b961d8531ad1f6c8480', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (72, '', '@run/3a38d72efc6d1d5c', 7, 'evt_bdc679f7c163e0a26a04021f', 1799057694796833, 'run.completed', 1, NULL, '3a38d72efc6d1d5c', NULL, '3a38d72efc6d1d5c', 'trimmed', '0ae4923e4a0396b74d0029d58c1cbe4f8a567a055413b69fdbb0584a8eca4681', '{"output":"I have read 1.","at":"2027-01-04T10:14:54.792092Z"}', '3f7e70aa7c2daacf4df0f2ec25444baf', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (73, '', '@run/3a82ca514bbf8857', 1, 'evt_b3ed2231cc45786d8cb0d39a', 1799057694806139, 'run.started', 1, NULL, '3a82ca514bbf8857', NULL, '3a82ca514bbf8857', 'trimmed', 'a6cfb085b2019dfaab98c9bcc0ead6ecd0cb063b0b86d2de02a75025acf4d71c', '{"run_id":"3a82ca514bbf8857","agent":"chat","input":"b","at":"2027-01-04T10:14:54.805748Z","root_id":"3a82ca514bbf8857","thread_id":"trimmed","follows":"3a38d72efc6d1d5c","access":{}}', '477835d53b9b27eabe766000be0d7d65', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (74, '', '@run/3a82ca514bbf8857', 2, 'evt_7b84ea4717edbd5954c8f2be', 1799057694806139, 'run.taken', 1, NULL, '3a82ca514bbf8857', NULL, '3a82ca514bbf8857', 'trimmed', '3ef207eb75b4b9ffe7edcce7af5819243e13482b9a634d6ce535f4af63f37406', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:24.805748Z","at":"2027-01-04T10:14:54.805748Z"}', 'f97ec205d3ed3de41cf6ce309272f83f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (75, '', '@thread/trimmed', 2, 'evt_09a4cc3d08b1973a16d70ec7', 1799057694806032, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'trimmed', '1c1c058cc7f57b08d385e370a32eeedbab1f77b9f8f2ad63c0c54b22bf6f451d', '{"thread_id":"trimmed","run_id":"3a82ca514bbf8857"}', 'a92cf7106a9b9e230bd003021d6f6f2f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (76, '', '@run/3a82ca514bbf8857', 3, 'evt_ecea90027ffa45a2706d0d51', 1799057694809183, 'run.context_trimmed', 1, NULL, '3a82ca514bbf8857', NULL, '3a82ca514bbf8857', 'trimmed', 'eca84d84f60935bb111ef8e1b330f17e5bdc536ab533c64e8528d78c41d3a622', '{"dropped":1,"summary":"Earlier.","cut":{"runs_back":1,"dropped":1,"earlier_turns":1}}', '40b60fb633d9e6d7829abf3d355b0965', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (77, '', '@run/3a82ca514bbf8857', 4, 'evt_def8afbda3cb7a123ed21f25', 1799057694809183, 'run.setup_changed', 1, NULL, '3a82ca514bbf8857', NULL, '3a82ca514bbf8857', 'trimmed', '6f82a0ce05de7544869ca002e0754ad8559e09ca6bc934ce14900cb2cd6bcc9d', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '5aa81c10b46be4c54d8012d711cd8bfa', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (78, '', '@run/3a82ca514bbf8857', 5, 'evt_988a0508a35ba863db20762a', 1799057694809183, 'model.requested', 1, NULL, '3a82ca514bbf8857', NULL, '3a82ca514bbf8857', 'trimmed', '5b3d110aae4501b3831876255ae0f7b26a432a4c32039e740ba4c1da8fa91414', '{"model_call_id":"m1","forecast":{"input_tokens":57,"price":{"input":"0","output":"0"}}}', '5c3e284a15d4f43db932f7541194c81f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (79, '', '@run/3a82ca514bbf8857', 6, 'evt_e6168f2336db9537d0a3bd86', 1799057694816262, 'model.text', 1, NULL, '3a82ca514bbf8857', NULL, '3a82ca514bbf8857', 'trimmed', 'fbfa69de486c4b8da8840d15e71a167a09e82d6765622dc036baf667e4420d10', '{"model_call_id":"m1","text":"I have read 3."}', 'bd4ac2823039131f13b813011aa6ded3', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (80, '', '@run/3a82ca514bbf8857', 7, 'evt_e17eda24644af07337cf68bf', 1799057694816262, 'model.replied', 1, NULL, '3a82ca514bbf8857', NULL, '3a82ca514bbf8857', 'trimmed', '0da3beeb23ba21e7c441a5ccb20fc36062ac1036dd999b31cb18b1f1ab4a2b35', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 3."}]},"usage":{"input_tokens":6,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', 'bcedd9e8484901dca08610067cec832c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (82, '', '@run/836e32dd5e89752d', 1, 'evt_c680b840f1a55f2b4d501ed3', 1799057694824501, 'run.started', 1, NULL, '836e32dd5e89752d', NULL, '836e32dd5e89752d', 'trimmed', '65bf77e381b0cead0cbd9d89a701a5f8cf4fbc0eaf5d770fe83c916d12f76558', '{"run_id":"836e32dd5e89752d","agent":"chat","input":"c","at":"2027-01-04T10:14:54.824219Z","root_id":"836e32dd5e89752d","thread_id":"trimmed","follows":"3a82ca514bbf8857","access":{}}', 'a1808fe1512a463aa968886f8b04144d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (83, '', '@run/836e32dd5e89752d', 2, 'evt_f35e06dabc7ecdbad88e9e04', 1799057694824501, 'run.taken', 1, NULL, '836e32dd5e89752d', NULL, '836e32dd5e89752d', 'trimmed', 'f459f7f664725a3a55434fdbefc963e86916370b0dcc0a8367e2746710e75c4a', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:24.824219Z","at":"2027-01-04T10:14:54.824219Z"}', '95969adf5916e2f85ac76ebd90e8bca3', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (84, '', '@thread/trimmed', 3, 'evt_c61692b5d8d48b24cb2baa8c', 1799057694824462, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'trimmed', 'cbc930719cfd351587b81b837dd65f60d24de62bc197f7afefd9d73093001bde', '{"thread_id":"trimmed","run_id":"836e32dd5e89752d"}', '71dc0026d11ec97dc21fc32b69cf8ce5', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (85, '', '@run/836e32dd5e89752d', 3, 'evt_895143be0af63a13f9456c89', 1799057694829030, 'run.context_trimmed', 1, NULL, '836e32dd5e89752d', NULL, '836e32dd5e89752d', 'trimmed', '8be8333fed2d9554eefe87f7d4ebf4369d827b8107a5c1d2cbd99ac2027ac8d2', '{"dropped":3,"summary":"Earlier.","cut":{"runs_back":1,"dropped":1,"earlier_turns":2}}', '5419f9e92ee2303c1532afcc965867d1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (86, '', '@run/836e32dd5e89752d', 4, 'evt_e1658de0f5aaa862f5ae0910', 1799057694829030, 'run.setup_changed', 1, NULL, '836e32dd5e89752d', NULL, '836e32dd5e89752d', 'trimmed', '38958365ecaea11b8890e028238f07e2882943189b37e7408cfa582deb5512c6', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '3e866009ad2e14cf478b79ce0b1db218', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (87, '', '@run/836e32dd5e89752d', 5, 'evt_02314a024fad2aead55f50fa', 1799057694829030, 'model.requested', 1, NULL, '836e32dd5e89752d', NULL, '836e32dd5e89752d', 'trimmed', '78d4d9fa0d32d2b8728f7a48496ab9317e787ef50fd21c850278c1f3d90faddc', '{"model_call_id":"m1","forecast":{"input_tokens":57,"price":{"input":"0","output":"0"}}}', '24546c929fdd2245b43e3d61fd1d8b97', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (88, '', '@run/836e32dd5e89752d', 6, 'evt_6121ab8e6d36cbd8c903e0a0', 1799057694835181, 'model.text', 1, NULL, '836e32dd5e89752d', NULL, '836e32dd5e89752d', 'trimmed', 'b0c07140c530ae880db77e8901833a78338cb0cbe642a0a030029daab3bfee25', '{"model_call_id":"m1","text":"I have read 3."}', 'b2de80c513f5ea3e2688cb837d386d05', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (89, '', '@run/836e32dd5e89752d', 7, 'evt_dcd2cf13f8fdef9059589725', 1799057694835181, 'model.replied', 1, NULL, '836e32dd5e89752d', NULL, '836e32dd5e89752d', 'trimmed', '955b1b251698380103b7d4f0e26397fac241fc2805552234388bc187c67ce173', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 3."}]},"usage":{"input_tokens":6,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', '239a5a71b644ed296652e1d6caa01ca6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (90, '', '@run/836e32dd5e89752d', 8, 'evt_5f5cbb16c232594c0cf6f5d2', 1799057694835181, 'run.completed', 1, NULL, '836e32dd5e89752d', NULL, '836e32dd5e89752d', 'trimmed', '1c1459a258dcf56f7989fe3be5c784fd7cb68f2e9777291100fd6098422b89ba', '{"output":"I have read 3.","at":"2027-01-04T10:14:54.830734Z"}', '353b52d5cadfae86270074ff9179a853', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (91, '', '@run/retried', 1, 'evt_c577df4a4478dfd1cac68717', 1799057694839474, 'run.started', 1, NULL, 'retried', NULL, 'retried', NULL, 'eaa97561cea9f3e68bcfb0989280357d6a710f57da0067c475d18f500a0ad7b1', '{"run_id":"retried","agent":"down","input":"Go.","at":"2027-01-04T10:14:54.839213Z","root_id":"retried","access":{}}', '7d96f8673484bd18afce521b38896769', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (92, '', '@run/retried', 2, 'evt_6854da6568c9a4e6089dddfc', 1799057694839474, 'run.taken', 1, NULL, 'retried', NULL, 'retried', NULL, 'ef36ccb579986c1b13432b427bfd620849b65b5f28d5fc1b1445e060fd74365d', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:24.839213Z","at":"2027-01-04T10:14:54.839213Z"}', '99bdf3d4d1287bf24b3e0365287c4db8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (93, '', '@run/retried', 3, 'evt_1e594f1ee6e6c4583c05bd81', 1799057694841765, 'run.setup_changed', 1, NULL, 'retried', NULL, 'retried', NULL, 'c099d7a6483eeabb419c2fd745bd2653975042c47d43209feddeddb2e0d77ac3', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '3752a16dfffdf897f5071c128ca582a8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (94, '', '@run/retried', 4, 'evt_ec589c877cf38f9ac9b5d3de', 1799057694841765, 'model.requested', 1, NULL, 'retried', NULL, 'retried', NULL, '655163bbf1000aa253e37babaaa8a3313044ec278bd5b92c2a87867f4a59d37b', '{"model_call_id":"m1","forecast":{"input_tokens":24,"price":{"input":"0","output":"0"}}}', 'a9858036240857d155ff584012b661b9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (95, '', '@run/retried', 5, 'evt_44e571613d40dc30d72f3da0', 1799057694844336, 'model.failed', 1, NULL, 'retried', NULL, 'retried', NULL, 'e1bcd955cfdf74298faa90e293b45180f967042f25f6b2a884e7211d954e11bd', '{"model_call_id":"m1","error":{"kind":"provider_error","message":"Down.","status":503},"partial":{"type":"reply"},"usage":{},"model":"scripted:script"}', 'a85e62eab5cca6a5b4772e891f290951', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (96, '', '@run/retried', 6, 'evt_2fbb62d9348b698f0c2ad187', 1799057694844336, 'run.failed', 1, NULL, 'retried', NULL, 'retried', NULL, '4d8ad2923c9e49d492528d9ee557e2365fa3c66b347c2b7064e08a36fa14ac8b', '{"error":{"kind":"provider_error","message":"Down.","status":503},"at":"2027-01-04T10:14:54.841986Z"}', '801a8eb8876213d47d7c98478d3c8422', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (97, '', '@run/2cb3720aab00696a', 1, 'evt_380511559776b7db6b36f124', 1799057694859416, 'run.started', 1, NULL, '2cb3720aab00696a', NULL, '2cb3720aab00696a', NULL, '264151960e0c451030f451420282fbcec45f6d9f1c4cf8e515c4928d7575b99b', '{"run_id":"2cb3720aab00696a","agent":"chat","input":"And then?","at":"2027-01-04T10:14:54.859197Z","root_id":"2cb3720aab00696a","follows":"retried","access":{}}', '352b8fc79f89ea4bdc4b5e03d0642d09', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (98, '', '@run/retried', 7, 'evt_57af3676f2eacfb65ff64fb1', 1799057694859372, 'run.followed', 1, NULL, 'retried', NULL, 'retried', NULL, '2401a54118782ed3ded8c69d1aa77e1b2677c1e36040cc17953965fe436ad096', '{"run_id":"2cb3720aab00696a"}', 'a57c4a71057d8871815ceac47878a22e', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (99, '', '@run/retried', 8, 'evt_7c956b01341c46ac891e8a0b', 1799057694872511, 'run.retried', 1, NULL, 'retried', NULL, 'retried', NULL, '0e614fdb4453ad061edb0539c795ab309e879891971b8fc1e95794d2188a8aa3', '{"at":"2027-01-04T10:14:54.872139Z"}', '24cc88934825253271e36b99651cd44d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (100, '', '@board/large', 1, 'evt_7a3c18568324df3aefc71018', 1799057694875864, 'board.opened', 1, NULL, NULL, NULL, NULL, 'large', 'b5b5cb52e944d0f32e38e7fb1ca2583ab4d7f575dafd7fecdbe593f7f0357c42', '{"at":"2027-01-04T10:14:54.875206Z","by":null,"thread_id":"large","root_id":null}', '7763325a61a50b1221fa52ffec70ad38', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (101, '', '@board/large', 2, 'evt_e9cd20ff5f29f4c996cffe85', 1799057694875864, 'board.card_added', 1, NULL, NULL, NULL, NULL, 'large', '7b26571820e18fc826eead1ac72731f583cd90188435fc365206b85431ad70a6', '{"at":"2027-01-04T10:14:54.875206Z","by":null,"card_id":"task-1","changes":{"title":"Read the notes","notes":"They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long."}}', '5075c040c343a5ab549072fbf058ae82', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (124, '', '@budget/empty', 2, 'evt_27a9809fcf14cbd995c87723', 1799057694964818, 'budget.blocked', 1, NULL, NULL, NULL, NULL, NULL, '578b2c780efffe01f636e4f0518637648d3cab5d226b41e7cd03f2dab3eca5e7', '{"at":"2027-01-04T10:14:54.963075Z","block":{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"},"hold_id":"broke/m1","run_id":"broke"}', 'ec0cc93d65d4e6c408f5e265b35f14ac', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (102, '', '@board/large', 3, 'evt_109b1758845a8b168a43f9f4', 1799057694875864, 'board.saved', 1, NULL, NULL, NULL, NULL, 'large', '6a0e86e74689e81efccdd277ac85bff09c46b539be043c58eb266f1d908fbebe', '{"version":3,"board":{"thread_id":"large","updated_at":"2027-01-04T10:14:54.875206Z","cards":{"task-1":{"id":"task-1","title":"Read the notes","notes":"They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long.","updatedAt":"2027-01-04T10:14:54.875206Z"}},"last_card":1}}', 'a807068723e4a718c6aadcf845c141a6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (103, '', '@board/large', 4, 'evt_cfbfb9ff6f986a73007ebfaa', 1799057694881639, 'board.card_added', 1, NULL, NULL, NULL, NULL, 'large', 'b8c524c5ce3d34fde39bbb48d6107f211218251a5e0de1369ebbc6894f73dc90', '{"at":"2027-01-04T10:14:54.880736Z","by":null,"card_id":"task-2","changes":{"title":"Sum them up"}}', '310bd2e63d1c6476e16a7ef5e2765b73', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (104, '', '@queue/mail', 1, 'evt_5f677f872f3db492a4f4d54d', 1799057694886306, 'queue.set', 1, NULL, NULL, NULL, NULL, NULL, '5b999173ff0983560e063d2a8387d72edb678f282b55ca893a7097b3b39802f8', '{"at":"2027-01-04T10:14:54.886168Z","name":"mail","concurrency":2,"starts":10,"per":60.0}', '969ac99f2f50ee4ff2e9699e2a9321b1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (105, '', '@task/task_56e4da615454db2f22ca1a62', 1, 'evt_6173f261b7e875f95a2fd872', 1799057694888305, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, '15709f00097a693b6e6a916ad03c2d7135a14eada8af6f39389c28a18629127c', '{"at":"2027-01-04T10:14:54.887907Z","task_id":"task_56e4da615454db2f22ca1a62","kind":"mail","attempts":1,"backoff":1.0,"takeovers":5,"priority":5}', 'd92dfe25940a3fd836639b8da59b92b3', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (106, '', '@task/task_ed0a1c2edc471ecdd626f80b', 1, 'evt_131002fd8e3fb16df74eb75f', 1799057694888254, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, '12fc89f61fa813c5078e8f4de7d2f9f27f4275401c05abfda2435bdede01cbde', '{"at":"2027-01-04T10:14:54.887906Z","task_id":"task_ed0a1c2edc471ecdd626f80b","kind":"mail","attempts":1,"backoff":1.0,"takeovers":5,"priority":5}', 'cd4b95179baaef9580aa2a2dc47ba05d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (107, '', '@queue/mail', 2, 'evt_35236270f94713447e96f3e6', 1799057694920368, 'queue.started', 1, NULL, NULL, NULL, NULL, NULL, '4a51892e1a1c2482bc86193ffa3e60cf5807d325960944dba3f4f8f3d87465ec', '{"at":"2027-01-04T10:14:54.897292Z","kind":"task","count":1}', '5e9c361c4dfa23438d85ddabad94f611', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (108, '', '@task/task_ed0a1c2edc471ecdd626f80b', 2, 'evt_8978f0bec6bca9a6e00781a1', 1799057694920451, 'task.claimed', 1, NULL, NULL, NULL, NULL, NULL, '3b69f16ce38223cffdd5236288b90515f146c7fd99a215e13456d796b13cef6f', '{"at":"2027-01-04T10:14:54.896870Z","worker":"w1","number":1,"until":"2027-01-04T10:15:24.896870Z"}', 'd864a974a26226a827f136294b7a00da', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (109, '', '@task/task_ed0a1c2edc471ecdd626f80b', 3, 'evt_4e1356942ea9fd8c9496d505', 1799057694923809, 'task.completed', 1, NULL, NULL, NULL, NULL, NULL, '0ec0cafad8d24a7e1881c159d7b6ac953e2c278fca96570340b64fc622e8ac9d', '{"at":"2027-01-04T10:14:54.923604Z"}', '530e9d4473692c52e40d1d100e283f42', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (110, '', '@schedule/nightly', 1, 'evt_e55fa373d331fc17cffa82c9', 1799057694925822, 'schedule.set', 1, NULL, NULL, NULL, NULL, NULL, 'a24f899efcdda18a81ca6d0faf51bd8c441a23b7cca3fc47c298c937534fa2cc', '{"at":"2027-01-04T10:14:54.925530Z","name":"nightly","cron":"0 3 * * *","zone":"Europe/Berlin","next_at":"2027-01-05T02:00:00Z","task":"mail","input":{}}', 'e14615b0f1491f8e5c984d14af7bc5f5', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (111, '', '@schedule/nightly', 2, 'evt_7268416d7ad6706b97cbb5be', 1799057694928584, 'schedule.paused', 1, NULL, NULL, NULL, NULL, NULL, 'f6be73476a44a1883e1ce1ff59357c6d048a20c0de567344e5331cf2ca8f9028', '{"at":"2027-01-04T10:14:54.928453Z"}', '84e8af65745030c7b13e609a6e739ac1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (112, '', '@run/signalled', 1, 'evt_a5c4c31465104cdec44892ff', 1799057694930646, 'run.started', 1, NULL, 'signalled', NULL, 'signalled', NULL, '6a0fdd091bc0cc6776e28176f06c6becdb0eee34a9545b7fd4a428b47232ce2d', '{"run_id":"signalled","agent":"order","input":{},"at":"2027-01-04T10:14:54.930488Z","root_id":"signalled","access":{}}', '92644cd63709c18024de46fbc15a9c16', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (113, '', '@run/signalled', 2, 'once_8d2de76e3574fb1ee9be670595f72a6d', 1799057694935912, 'run.signal_sent', 1, NULL, 'signalled', NULL, 'signalled', NULL, '8027583bab14956c1fe29bb27281199ae3da5379aabf75929d2c9d19595124e8', '{"name":"paid","number":1,"at":"2027-01-04T10:14:54.935698Z","value":{"cents":3450},"id":"evt_81"}', 'f08b2e51eb605bbf9bed3377bd43734f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (114, '', '@run/signalled', 3, 'evt_9ffa42c9cf92ea8827b0ce0c', 1799057694941725, 'run.taken', 1, NULL, 'signalled', NULL, 'signalled', NULL, '203ca2f8c26477deb6b754e822f06b077c14fdf5fe38a0b8163ddb48c6477616', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:24.941546Z","at":"2027-01-04T10:14:54.941546Z"}', 'c731a2578edb5fc0bab3966a5eb2e36d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (115, '', '@run/signalled', 4, 'evt_7502b56b27ca895afad08520', 1799057694944782, 'graph.shape_changed', 1, NULL, 'signalled', NULL, 'signalled', NULL, '7bce35e2d61843d6fb1e92d7e4eb069c910a677dec346cf6ec7fc18fc45d7ee0', '{"shape":{"nodes":["collect"],"edges":[{"source":"__start__","target":"collect"}]}}', 'af94c45c3b6817034ada30eb3213f261', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (116, '', '@run/signalled', 5, 'evt_43708f2c54bc7efa884e4d2b', 1799057694944782, 'graph.stepped', 1, NULL, 'signalled', NULL, 'signalled', NULL, '8f7cca53b130df8d0e6a23e682d8f49e89a0ba8d859524658752e3830b69c313', '{"step":0,"next":["collect"]}', 'eed684252584319d39d82e314c44aacf', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (117, '', '@run/signalled', 6, 'evt_a049a85396e83269deb312c8', 1799057694946649, 'run.input_requested', 1, NULL, 'signalled', NULL, 'signalled', NULL, 'd75bc963cadd9f2d8fb5f12e54315c9530dfbbc52bf54c4d1a590b17cd89081e', '{"pending":{"id":"s1-collect:receive1-paid","kind":"signal","reason":"It waits for the signal ''paid''.","call_id":"s1-collect","asked_at":"2027-01-04T10:14:54.946234Z","signal":"paid"}}', '5b2d13f2d5f6288f0620202e03851817', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (118, '', '@run/signalled', 7, 'evt_e66f87f615b3114ce31e83c0', 1799057694946649, 'run.wait_ended', 1, NULL, 'signalled', NULL, 'signalled', NULL, '56426bcd2032c6720c7a0d5c0ab8dab6d8b88d5b7770a6f1122bf5f0d191aa0b', '{"pending_id":"s1-collect:receive1-paid","at":"2027-01-04T10:14:54.944795Z","signal":1}', 'cda1499e4211cc9090f9d00b8667d830', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (119, '', '@run/signalled', 8, 'evt_0624ba267ad6229454861177', 1799057694947917, 'run.input_requested', 1, NULL, 'signalled', NULL, 'signalled', NULL, '9f528e14e8661f0c84a14e6b1a02b0f5f68382c1d5bc5c272f906f75523181b5', '{"pending":{"id":"s1-collect:receive1-delivered","kind":"signal","reason":"It waits for the signal ''delivered''.","call_id":"s1-collect","asked_at":"2027-01-04T10:14:54.947677Z","signal":"delivered"}}', '61494252887423eab94b1d8bb5b7a466', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (120, '', '@run/signalled', 9, 'evt_8c53c0a215a6ea1e30b42b02', 1799057694954127, 'run.paused', 1, NULL, 'signalled', NULL, 'signalled', NULL, '090d686ee2c9891264d78ad641aff28c0176275fdf51030e26af641cfb6f6434', '{"at":"2027-01-04T10:14:54.952253Z"}', 'e38aef344249949d54f767bec9f99b51', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (121, '', '@budget/empty', 1, 'evt_2f870ace3a88fce394ee7f30', 1799057694957731, 'budget.opened', 1, NULL, NULL, NULL, NULL, NULL, '511c95b08efd46326c3a2bdff07ce9d04188f8bcaa9d77438ae9839b1086d2b9', '{"at":"2027-01-04T10:14:54.956091Z","account":"empty","budget":{"calls":0,"on_exhausted":"pause"}}', 'ec84e10f197816b0126f4cd38635619f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (122, '', '@run/broke', 1, 'evt_b6742b88c6f38425705d3e65', 1799057694961676, 'run.started', 1, NULL, 'broke', NULL, 'broke', NULL, '26ce4aeebb272c2349053cf295c5d880494afdb96f7805f72fc5313c5c74781d', '{"run_id":"broke","agent":"priced","input":"Go.","at":"2027-01-04T10:14:54.959833Z","root_id":"broke","access":{},"accounts":["empty"]}', '49a6ebb4f12942be02bb08fe2ece7118', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (123, '', '@run/broke', 2, 'evt_d96845bd041d6a4b4108e360', 1799057694961676, 'run.taken', 1, NULL, 'broke', NULL, 'broke', NULL, '7dceeca1bfb3a3d7ddc2ca053efd4a75dc1509a08023254e1ef4d507063ef6b5', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:24.959833Z","at":"2027-01-04T10:14:54.959833Z"}', '20c5829f30c161bf6809ca27f03fd9f5', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (125, '', '@budget/empty', 3, 'evt_f2cb00f5dfcb7a8b0e5b8540', 1799057694972629, 'budget.awaited', 1, NULL, NULL, NULL, NULL, NULL, 'cb9b533fb413b54a98974167dd80749599142e009280cc6986e1d35983f2a927', '{"at":"2027-01-04T10:14:54.972321Z","blocks":[{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}]}', '24aeb74fba3667cc77b3099e28dae344', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (126, '', '@run/broke', 3, 'evt_277171cf27756356c2ec5586', 1799057694968361, 'run.input_requested', 1, NULL, 'broke', NULL, 'broke', NULL, '074315d31f5d65b767d208b2a6b504e91be1a49bf236759595975c434f360598', '{"pending":{"id":"budget","kind":"budget","reason":"The budget ''empty'' has 0 calls left, and this needs 1. Raise the limit with journal.budgets.update or `eventstore budget set`.","watch":{"stream":"@budget/empty","version":2,"wakes_on":"change","block":{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}},"asked_at":"2027-01-04T10:14:54.962466Z"}}', '01e1721beea67d4c98985d6f7908e3f1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (127, '', '@run/broke', 4, 'evt_9131126acea760199601fcc8', 1799057694968361, 'run.paused', 1, NULL, 'broke', NULL, 'broke', NULL, '133d74aa6235f7f62cd363e14428f5c07591f7549ff95617585478dc7f437c20', '{"at":"2027-01-04T10:14:54.962605Z"}', 'df896caffd15d04a05d5d180f553cc19', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (128, '', '@run/packing', 1, 'evt_fe1dbd60a4094a4d6ded79d6', 1799057694976527, 'run.started', 1, NULL, 'packing', NULL, 'packing', NULL, '35816d459ccc165212ac4945fa78850da90acbca4117f35bc4d3765a45711aef', '{"run_id":"packing","agent":"pack","input":[7],"at":"2027-01-04T10:14:54.976376Z","root_id":"packing","access":{}}', '86ee2056e7c854d8f91e611cff74da71', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (129, '', '@run/packing', 2, 'evt_d9aa682ca0cbad25bdf243af', 1799057694989801, 'run.taken', 1, NULL, 'packing', NULL, 'packing', NULL, '6738e2de6eb84d5b513c9f5859e310a6a4bdb19b35f4d9f46d04571a670b109e', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:24.984587Z","at":"2027-01-04T10:14:54.984587Z"}', '6b83b70874370a74c725be3c30c22c11', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (130, '', '@run/packing', 3, 'evt_678a06af3c3ed3156dee633f', 1799057694996097, 'graph.shape_changed', 1, NULL, 'packing', NULL, 'packing', NULL, '0156641e4901acf94db87cce1514e347048b8aa7cffa52c66fc0a82a70413719', '{"shape":{"nodes":["work"],"edges":[{"source":"__start__","target":"work","kind":"conditional"},{"source":"work","target":"__end__"}]}}', 'eb659bd6947e02b531c7757bd223c52a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (131, '', '@run/packing', 4, 'evt_5b128a291f3f96d7efe551ea', 1799057694996097, 'graph.stepped', 1, NULL, 'packing', NULL, 'packing', NULL, '9372ebcef71f5742346cbd0765bd2eeeb5bd22ea73067836613b917e5740c263', '{"step":0,"next":[{"node":"work","item":7}]}', '3caa9cba3af36d9de74801b2ca5c6234', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (132, '', '@task/packing.s1.1-work.task1', 1, 'evt_44416d3441141f73cecba51a', 1799057695016796, 'task.spawned', 1, NULL, NULL, 'packing', 'packing', NULL, '9d818a0e221fc319dbedd06ac2f7058f3cc95112589e06cb63aecab62afc5f4a', '{"at":"2027-01-04T10:14:55.015521Z","task_id":"packing.s1.1-work.task1","kind":"parcel","attempts":1,"backoff":1.0,"takeovers":5,"input":7,"parent_id":"packing","root_id":"packing","caller":"node"}', '40a20144e9bb209727c0ed824d618580', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (133, '', '@run/packing', 5, 'evt_5b3e38fe8c8145cf60ecdf4e', 1799057696112060, 'run.input_requested', 1, NULL, 'packing', NULL, 'packing', NULL, '885f35add929261b3e23a4bd572871a1b20c5fb82ffca93ea95fe7df7deba3a9', '{"pending":{"id":"s1.1-work.task1","kind":"task","reason":"It waits for the task ''packing.s1.1-work.task1''.","call_id":"s1.1-work","watch":{"stream":"@task/packing.s1.1-work.task1","version":1,"wakes_on":"end","parked":true},"asked_at":"2027-01-04T10:14:56.110071Z"}}', 'fd3afa01dff6962852ffa8765fdcc02f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (134, '', '@run/packing', 6, 'evt_59848481859fb253f1c29490', 1799057696112060, 'run.paused', 1, NULL, 'packing', NULL, 'packing', NULL, '431f473cf4cd0c16712734bf813da9bce23c74e073042eae0574892c53c6840f', '{"at":"2027-01-04T10:14:56.110454Z"}', '1914c16b7884125b28a5bd21b73cc57b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (135, '', '@task/packing.s1.1-work.task1', 2, 'evt_f350ed512518d47e99d24d5e', 1799057696113658, 'task.awaited', 1, NULL, NULL, 'packing', 'packing', NULL, 'c551acf9de670a4be0d39ba9b4b0ba1d2ec57f22c5d08eb65097d3fa13b8be2d', '{"at":"2027-01-04T10:14:56.113478Z"}', 'e08cae816c6247ad0119ba540969aea8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (136, '', '@task/early', 1, 'evt_ffd8fbc21326ed859c666c49', 1799057696121185, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, 'a069e5f3c99f1527382c7356be8a148155bf26b66433f4803dfc45ec8118ea7d', '{"at":"2027-01-04T10:14:56.120960Z","task_id":"early","kind":"ask","attempts":1,"backoff":1.0,"takeovers":5}', 'c52421c42eae754befe2db13fc89ad67', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (137, '', '@task/early', 2, 'evt_b77164c0042f9c7c1ecd7a9d', 1799057696126467, 'task.answer_kept', 1, NULL, NULL, NULL, NULL, NULL, '2374d67b6fd54047dcdc9cf8eda335fc0114db070e3a4c1af722c833cc22380e', '{"at":"2027-01-04T10:14:56.126278Z","answer":"Yes."}', 'aa810e1e538efe91cd6efa2e32c107ca', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (138, '', '@task/early', 3, 'evt_8617aa4117890228a90653cf', 1799057696130444, 'task.claimed', 1, NULL, NULL, NULL, NULL, NULL, 'c650f6f8a27c49231e948a84eaa369317b0ad3e4e69db777a9bc571b2a67e7cd', '{"at":"2027-01-04T10:14:56.130207Z","worker":"w1","number":1,"until":"2027-01-04T10:15:26.130207Z"}', '16e120c1f9e794ed635ddce3210cf783', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (139, '', '@task/early', 4, 'evt_f909c3530959f2f9b995880c', 1799057696132747, 'task.suspended', 1, NULL, NULL, NULL, NULL, NULL, '5609b878153e4c65f3a15fb1aa57ff5d33c4ad44e037fd4643dcdc2f8fa6a880', '{"at":"2027-01-04T10:14:56.132540Z","reason":"May I?"}', 'fe6f3a3fb6727eeae7dda4d5002c02d6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (140, '', '@task/early', 5, 'evt_c6c34b785bc8fafa611119c9', 1799057696132747, 'task.woken', 1, NULL, NULL, NULL, NULL, NULL, '7b081d343a843fa4aa91f0365b8fa68c3bd705e8d78d07a87fa40e1372d21d85', '{"at":"2027-01-04T10:14:56.132540Z"}', 'e9a4547b7329f63c33a24534a9c68133', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (141, '', '@run/3131ecf1770d74f7', 1, 'evt_203673d474b26aa2def9b36e', 1799057696151314, 'run.started', 1, NULL, '3131ecf1770d74f7', NULL, '3131ecf1770d74f7', 'graph', 'df44cf1ddf2b9cb06405ab79224f68b061aad99158b37e8c8fe86a342ac66e7a', '{"run_id":"3131ecf1770d74f7","agent":"graph","input":"Refund order 7.","at":"2027-01-04T10:14:56.150744Z","root_id":"3131ecf1770d74f7","thread_id":"graph","labels":{"framework":"langgraph","driven_by":"framework"},"access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"langgraph"}', '8f953d22f9d6ceae199c8de80d7e5b68', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (142, '', '@run/3131ecf1770d74f7', 2, 'evt_3200073b244fa74b3fae3c5c', 1799057696151314, 'run.taken', 1, NULL, '3131ecf1770d74f7', NULL, '3131ecf1770d74f7', 'graph', '040fc0038281109fedc6ea5acb3c7ddc5323b250416551f98639e5bf8afb3a08', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:56.151007Z","at":"2027-01-04T10:14:56.151007Z"}', '4a8f50d8c6b966114c60334ab57e53b3', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (143, '', '@run/3131ecf1770d74f7', 3, 'evt_c8252b585e1b0b63a6619c4e', 1799057696151314, 'run.values_kept', 1, NULL, '3131ecf1770d74f7', NULL, '3131ecf1770d74f7', 'graph', 'b448df9fdd3ec22f7b0892ed157c71f118217018b4b6be16d4ccabf7dc113e5d', '{"call_id":"input","items":{"prompts":[{"input":{"messages":[{"$":"tuple","of":["user","Refund order 7."]}]},"metadata":{"thread_id":"graph"},"at":{"$":"scalar","class":"datetime:datetime","of":"2027-01-04T10:14:56.144836Z"},"is_sync":true}]}}', 'e635f0119075efa0f9af8e8761530b56', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (144, '', '@thread/graph', 1, 'evt_e4b209d95c123efcecad69d6', 1799057696151240, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'graph', '6d3cf4572f0db54c55fa31d38ec8672e54412ab421e15986992e1d159b8f7e9f', '{"thread_id":"graph","run_id":"3131ecf1770d74f7"}', '73c43318714d7d89e3c226ce6dd2da84', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (145, '', '@shelf/langgraph/graph', 1, 'evt_0febe27602f5c824899ea61d', 1799057696162042, 'shelf.opened', 1, NULL, NULL, NULL, NULL, 'graph', 'f7b8ac55fbaeb0376bbe731af28ab06df9a23450537847ff1fe40389ed9cbc5a', '{"framework":"langgraph","thread_id":"graph"}', '8384fd52b9c585caf2e9cc4f5bf219fb', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (146, '', '@shelf/langgraph/graph', 2, 'evt_3bd670af384e67c277dd56de', 1799057696162042, 'shelf.subject_added', 1, NULL, NULL, NULL, NULL, 'graph', '626582745eb8b20e496cc30685415189875f4a533281b383660a27276fe9e80c', '{"subject":"c-12"}', '7f2fdff07802a1f3f5b2bbcbef9502ce', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (147, '', '@shelf/langgraph/graph', 3, 'evt_ca211507738450c82968bc18', 1799057696162042, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '250e072d32bfb4d60db0b01e22b3b6168aa78f8a34dc0a3ba9f639343eda0540', '{"items":{"prompts":[{"value":{"__start__":{"messages":[{"$object":5,"$of":["langchain_core.messages.human","HumanMessage",{"content":"Refund order 7.","additional_kwargs":{},"response_metadata":{},"type":"human","name":null,"id":"f19c8ffd-50a5-4f6d-9601-62b7f7874fba"},"model_validate_json"]}]}}},{"checkpoint":["","1f20827b-09a8-686c-bfff-37f216da3738"],"parent_id":null,"body":"{\"v\": 4, \"ts\": \"2027-01-04T10:14:56.157070+00:00\", \"id\": \"1f20827b-09a8-686c-bfff-37f216da3738\", \"channel_values\": {}, \"channel_versions\": {\"__start__\": 1}, \"versions_seen\": {\"__input__\": {}}, \"updated_channels\": [\"__start__\"]}","metadata":{"source":"input","step":-1,"parents":{}},"channels":{"__start__":0}}]}}', '59e68c1af61dcd6448d18a475c5e1648', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (148, '', '@shelf/langgraph/graph', 4, 'evt_82eaf9e816bc9908edbf61fa', 1799057696165523, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '921cd5aeb352afc07b04590ba3abfb9532d27f5ad0750458c7d2f0a4d24fee8a', '{"items":{"prompts":[{"value":{"messages":{"$object":5,"$of":["langchain_core.messages.human","HumanMessage",{"content":"Refund order 7.","additional_kwargs":{},"response_metadata":{},"type":"human","name":null,"id":"f19c8ffd-50a5-4f6d-9601-62b7f7874fba"},"model_validate_json"]}}},{"list":[null,0,[2]]},{"write":["eae409b4-a592-1972-5f13-84f74d75ea30",0,"~__pregel_pull, __start__","messages",3],"of":["","1f20827b-09a8-686c-bfff-37f216da3738"]},{"value":{"branch:to:think":{"$format":"null","$data":"$bytes "}}},{"write":["eae409b4-a592-1972-5f13-84f74d75ea30",1,"~__pregel_pull, __start__","branch:to:think",5],"of":["","1f20827b-09a8-686c-bfff-37f216da3738"]}]}}', '54a2fed686b94da42159a4117266b447', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (149, '', '@shelf/langgraph/graph', 5, 'evt_81fcc6e9fae1d7cf7c83174c', 1799057696181398, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '395babc7f798b910931e9d7f0ae08d81d432149e7134ad18414eb399322fe8d0', '{"items":{"prompts":[{"list":[null,0,[2]]},{"checkpoint":["","1f20827b-09e2-63ec-8000-91cfcf482e38"],"parent_id":"1f20827b-09a8-686c-bfff-37f216da3738","body":"{\"v\": 4, \"ts\": \"2027-01-04T10:14:56.180710+00:00\", \"id\": \"1f20827b-09e2-63ec-8000-91cfcf482e38\", \"channel_values\": {}, \"channel_versions\": {\"__start__\": 2, \"messages\": 2, \"branch:to:think\": 2}, \"versions_seen\": {\"__input__\": {}, \"__start__\": {\"__start__\": 1}}, \"updated_channels\": [\"branch:to:think\", \"messages\"]}","metadata":{"source":"loop","step":0,"parents":{}},"channels":{"messages":7,"branch:to:think":5}}]}}', '2fe4cbe4bf69e028da72210444a792b0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (150, '', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 1, 'evt_a31a0f5b9230b7aae47276e6', 1799057696192511, 'shelf.subject_added', 1, NULL, NULL, NULL, NULL, NULL, '9bccbfd89af97a96d34567b5b9391e72f59d7f026439c0ce6030c6c34b48250f', '{"subject":"c-12"}', '04ffb315f28ce64442e16ad29d6f834a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (151, '', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 2, 'evt_5ed73c0a45d9835cc00e86b9', 1799057696192511, 'memory_item.put', 1, NULL, NULL, NULL, NULL, NULL, 'c6243f1d5f47f9cd081ac563435ae17a5514e3f38402c34e7d5bc7c3e708708a', '{"items":{"prompts":[{"namespace":["users","c-12"],"value":{"drink":{"text":"Green tea"}}}]},"prefixes":["4f53cda18c2baa0c0354bb5f9a3ecbe5","ea4454264e268c19f19cc7845925b51e","5ab7ac9dd65169d67f35966f68679c8a"],"at":"2027-01-04T10:14:56.185857Z","thread_id":"graph"}', '21057cd64489ce6245d688438874c9bd', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (152, '', '@run/3131ecf1770d74f7', 4, 'evt_e58edf9a32a1648a9fee95ca', 1799057696204450, 'run.setup_changed', 1, NULL, '3131ecf1770d74f7', NULL, '3131ecf1770d74f7', 'graph', '6940c21f4105d87fd2b4b8d2d65e2255c29a1cd4f26481b1a7a364469fa3831e', '{"setup":{"model":{"vendor":"fakelistchatmodel","name":"fake-list-chat-model"}}}', '632cda4ae30686400997aa201f130df9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (153, '', '@run/3131ecf1770d74f7', 5, 'evt_9c3c8e9453034faae427da3f', 1799057696204450, 'model.messages', 1, NULL, '3131ecf1770d74f7', NULL, '3131ecf1770d74f7', 'graph', '1999028f072018c3802b3a8a70b8c489b429df8a9c73d0e28a666b72547e202e', '{"call_id":"m1","new":[{"type":"prompt","text":"Refund order 7."}],"place":"think:059c6193-b8d5-4b1b-596c-e348a113dd39"}', '9360f56c3926efe058151d6dc2ebae07', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (154, '', '@run/3131ecf1770d74f7', 6, 'evt_62437031f7a488850ca6b816', 1799057696204450, 'model.requested', 1, NULL, '3131ecf1770d74f7', NULL, '3131ecf1770d74f7', 'graph', '5990c413365da2b4795d7b43f701683a91f13bbf66cc43ab25e0dfb327803874', '{"model_call_id":"m1","forecast":{"input_tokens":37}}', '6491776c78aaf1cb1606c4a270e73a52', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (155, '', '@run/3131ecf1770d74f7', 7, 'evt_d35487b96e839bd42e94614a', 1799057696225463, 'run.values_kept', 1, NULL, '3131ecf1770d74f7', NULL, '3131ecf1770d74f7', 'graph', '1f67711aba83fc7254e18c0cfc5af301c330f41830d4bfae05ce32a97e2f9c25', '{"call_id":"m1","items":{"prompts":[{"$":"object","class":"langchain_core.messages.ai:AIMessage","of":{"content":"It is due.","additional_kwargs":{},"response_metadata":{},"id":"lc_run--01a2e031-e5c4-71a3-98ad-47fe2c694c20-0","tool_calls":[],"invalid_tool_calls":[]}}]}}', '967f578c66cb80ed954cc5aab1262684', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (156, '', '@run/3131ecf1770d74f7', 8, 'evt_70538a460b5499b47dce69c0', 1799057696225463, 'model.replied', 1, NULL, '3131ecf1770d74f7', NULL, '3131ecf1770d74f7', 'graph', '2550fb839ff432229c1644166bf3c2aa6457797e3f0cbdee8760fcd2b9da6309', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"It is due."}]},"usage":{"input_tokens":37,"output_tokens":3},"model":"fakelistchatmodel:fake-list-chat-model","estimated":true}', '9e22f7994163de4dcdf68455d4d0b99d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (157, '', '@shelf/langgraph/graph', 6, 'evt_1169ce5a4a7771df3f8dc849', 1799057696241903, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '0a4187e66ca1917169d7aae528839f29128f5806408b15f9c902b8f6481b0344', '{"items":{"prompts":[{"value":{"messages":{"$object":5,"$of":["langchain_core.messages.ai","AIMessage",{"content":"It is due.","additional_kwargs":{},"response_metadata":{},"type":"ai","name":null,"id":"lc_run--01a2e031-e5c4-71a3-98ad-47fe2c694c20-0","tool_calls":[],"invalid_tool_calls":[],"usage_metadata":null},"model_validate_json"]}}},{"list":[null,0,[9]]},{"write":["059c6193-b8d5-4b1b-596c-e348a113dd39",0,"~__pregel_pull, think","messages",10],"of":["","1f20827b-09e2-63ec-8000-91cfcf482e38"]},{"value":{"branch:to:confirm":{"$format":"null","$data":"$bytes "}}},{"write":["059c6193-b8d5-4b1b-596c-e348a113dd39",1,"~__pregel_pull, think","branch:to:confirm",12],"of":["","1f20827b-09e2-63ec-8000-91cfcf482e38"]}]}}', 'f7d38441981c56a164d425fa76349b4d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (158, '', '@shelf/langgraph/graph', 7, 'evt_a1f9c62793e83c9c277d1e5a', 1799057696248665, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '04352fff25c4b05613313d917e4dc87e77b5601b1c9d4a32f1c847680c2a633a', '{"items":{"prompts":[{"list":[7,1,[9]]},{"checkpoint":["","1f20827b-0a82-6db5-8001-8f9a093b2a42"],"parent_id":"1f20827b-09e2-63ec-8000-91cfcf482e38","body":"{\"v\": 4, \"ts\": \"2027-01-04T10:14:56.246496+00:00\", \"id\": \"1f20827b-0a82-6db5-8001-8f9a093b2a42\", \"channel_values\": {}, \"channel_versions\": {\"__start__\": 2, \"messages\": 3, \"branch:to:think\": 3, \"branch:to:confirm\": 3}, \"versions_seen\": {\"__input__\": {}, \"__start__\": {\"__start__\": 1}, \"think\": {\"branch:to:think\": 2}}, \"updated_channels\": [\"branch:to:confirm\", \"messages\"]}","metadata":{"source":"loop","step":1,"parents":{}},"channels":{"messages":14,"branch:to:confirm":12}}]}}', '8c5fa9c3ae234c5d788576c26c49cff7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (159, '', '@shelf/langgraph/graph', 8, 'evt_928749cf23d6f1c84ce089fb', 1799057696254323, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '0df8b2209536d0b0d6794942a34a20a9ec13cafd1367701bbc5e8b30fb354d9e', '{"items":{"prompts":[{"value":{"__interrupt__":[{"$object":2,"$of":["langgraph.types","Interrupt",{"value":"Refund it?","id":"46c953a0c5bd51a353000c3cf469fa85","response_schema":null}]}]}},{"write":["f68bf349-f4c0-7380-7d92-d533fd6062d3",-3,"~__pregel_pull, confirm","__interrupt__",16],"of":["","1f20827b-0a82-6db5-8001-8f9a093b2a42"]}]}}', 'fb7d9bc80d08ad5ad6043ad5656dc783', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (160, '', '@run/3131ecf1770d74f7', 9, 'evt_ea64194756350436fb2dbda8', 1799057696262861, 'run.input_requested', 1, NULL, '3131ecf1770d74f7', NULL, '3131ecf1770d74f7', 'graph', '82191183fcdbffbd638fdcb05173f7c532947e0db29e3bd693816c442bf21d63', '{"pending":{"id":"run:interrupt","kind":"interrupt","reason":"The graph asks a question.","payload":"Refund it?","asked_at":"2027-01-04T10:14:56.262305Z"},"key":"46c953a0c5bd51a353000c3cf469fa85"}', '8111f5097d5f72d465c70e6e81c12261', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (161, '', '@run/3131ecf1770d74f7', 10, 'evt_f643db06c7d8333bbcb780a7', 1799057696262861, 'run.paused', 1, NULL, '3131ecf1770d74f7', NULL, '3131ecf1770d74f7', 'graph', 'b21c55a5d3e8ec73ddf2984bbba77b8eee5f0e4ef67eae13fc1761444537bbcb', '{"at":"2027-01-04T10:14:56.262305Z","awaits":["run:interrupt"]}', 'cc0ba66e5e6a3b117cb22bedab73f4ae', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (162, '', '@run/84d5e35c4ca3c5be', 1, 'evt_13ce8b3419ec28b71006a1b3', 1799057696286345, 'run.started', 1, NULL, '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', '90d0cfd5df80f168b6767dc538d39e2033b281393e34c049d671274b16abe54b', '{"run_id":"84d5e35c4ca3c5be","agent":"teller","input":"Refund order 7.","at":"2027-01-04T10:14:56.285752Z","root_id":"84d5e35c4ca3c5be","thread_id":"teller","labels":{"framework":"pydantic-ai","driven_by":"framework"},"access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"pydantic-ai"}', '51b6c99943bdcb7b6cbec43666c57a6b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (163, '', '@run/84d5e35c4ca3c5be', 2, 'evt_2f1f27f0edc3964aa1456fc4', 1799057696286345, 'run.taken', 1, NULL, '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', '5607360a3b9c0339d75b73d38a96c4251061a2687fbea6cc0125b38d5f6ab130', '{"fence":1,"owner":"host:11567","until":"2027-01-04T10:15:56.286035Z","at":"2027-01-04T10:14:56.286035Z"}', 'a52a4669b2173d67bf1b3e5932d32920', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (164, '', '@run/84d5e35c4ca3c5be', 3, 'evt_27881610f83cbc23b0eaf899', 1799057696286345, 'run.values_kept', 1, NULL, '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', 'c803fcf697e6c2dc3539701947886bfb24147ba0d65c3b0a9c038d2f96ffb11e', '{"call_id":"input","items":{"prompts":[{"prompt":"Refund order 7."}]}}', '0d8ef21f98a555bb96230070b6239eca', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (165, '', '@thread/teller', 1, 'evt_546a506293b20ac117a0d0e7', 1799057696286265, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'teller', 'a4ed9700320ca11baad76cfa89ef3a83d7de16a1787d80378f261e2d7f1cf056', '{"thread_id":"teller","run_id":"84d5e35c4ca3c5be"}', '953cf8d23b499ee74f41956d1efd07f4', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (166, '', '@run/84d5e35c4ca3c5be', 4, 'evt_be72589960d8cc479e8c5b37', 1799057696306146, 'run.setup_changed', 1, NULL, '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', '7deb854cd27f1890b62a6c9b93fa2240b43de051a49ae46478f446878ad8e5dc', '{"setup":{"model":{"vendor":"test","name":"test"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"additionalProperties":false,"properties":{"order":{"type":"integer"}},"required":["order"],"type":"object"}}]}}', '261031798f58707735742d309378fd19', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (167, '', '@run/84d5e35c4ca3c5be', 5, 'evt_53be94bf194e5b66c4c018e2', 1799057696306146, 'model.messages', 1, NULL, '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', '71cba9ae270f371598577827f4ee5ec79bea50a693c86e5e2fda64eaafd624a9', '{"call_id":"m1","new":[{"type":"prompt","text":"Refund order 7."}]}', 'fbdfb4483984a822f5f02a412a9800df', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (168, '', '@run/84d5e35c4ca3c5be', 6, 'evt_6aa030580c40bbdc124de025', 1799057696306146, 'model.requested', 1, NULL, '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', 'bdfe69a77ca1f4d1e651c64f1af38d7a7bb9d8b16853254ff6aaa1613a092b8e', '{"model_call_id":"m1","forecast":{"input_tokens":90}}', 'b1d206c53cc38f47d8643b805c5c3e35', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (169, '', '@run/84d5e35c4ca3c5be', 7, 'evt_dbbb71e7c0b74ea0ae8c5203', 1799057696314846, 'run.values_kept', 1, NULL, '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', '68cb7a017c6aedf30d49ccd07045ec0d3a5265ab674c950b1472393bf5357575', '{"call_id":"m1","items":{"prompts":[{"parts":[{"$":"object","class":"pydantic_ai.messages:ToolCallPart","of":{"tool_name":"refund","args":{"order":0},"tool_call_id":"pyd_ai_tool_call_id__refund"}}],"model_name":"test","provider_name":"test","state":"complete","usage":[54,4]}]}}', '63c1025b22b6daac409cb310ace5d1db', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (170, '', '@run/84d5e35c4ca3c5be', 8, 'evt_737fdcbffdfa142fca3c973f', 1799057696314846, 'model.replied', 1, NULL, '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', 'cb2b0c0fedc616e5f001e249030a54a6e7360c3ee184e43687d684a93266fb2a', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"tool_call","name":"refund","arguments":"{\"order\": 0}","vendor_id":"pyd_ai_tool_call_id__refund","id":"m1-t1"}]},"usage":{"input_tokens":54,"output_tokens":4},"model":"test:test"}', '4f3fdf5819ed20752d131fe7d3b4e076', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (171, '', '@run/84d5e35c4ca3c5be', 9, 'evt_1fa76c2676696a9dba017a65', 1799057696314846, 'tool.call_complete', 1, NULL, '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', '9fe319e8107b02f3fde1df0c469bcfb4676d3b7199928ea62ff34c5485cee9bb', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 0}"}', 'dd02d7bb5631539bb85524082277d35d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (172, '', '@run/84d5e35c4ca3c5be', 10, 'evt_965d98a1289c89c82374e85a', 1799057696329586, 'run.input_requested', 1, NULL, '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', 'c816b5e04f5912c18a4dde78fd412056e01601914745fb2b2ea35e716640eb38', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":0},"asked_at":"2027-01-04T10:14:56.329110Z"},"key":"pyd_ai_tool_call_id__refund"}', '1a630ba774541e5ec16204b8ee9311b7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (173, '', '@run/84d5e35c4ca3c5be', 11, 'evt_b3c2df2339808825f3674d26', 1799057696329586, 'run.paused', 1, NULL, '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', 'ebcd1171926a3c277cb76a0eb54fd9e63ab6a61372e099204c47789c2818e1f2', '{"at":"2027-01-04T10:14:56.329110Z","awaits":["m1-t1:approval"]}', 'a992f5abe6b4e13def913837c176138f', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@@key/current', 0, 'c6d1888b52ed', 1799057694546277, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/chat', 4, '91dd57059d85ecf3fa2fcc38119eb8a58e66351b09354bb511c3f8289b22c55d', 1799057694681185, 1799057694777275, 'thread', '{"id":"chat","last_run_id":"kept","excluded":["erased"],"erasures":1}', NULL, NULL, NULL, NULL, NULL, 'chat', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/finished', 1, 'aea8ce01063ee7fa0cad0369fe584cbee7c44ffe9adc6ec0a86e220bee027565', 1799057694584526, 1799057694584526, 'thread', '{"id":"finished","last_run_id":"finished"}', NULL, NULL, NULL, NULL, NULL, 'finished', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/3a82ca514bbf8857', 8, 'b49dbab1c2ac3779f21790f0097fc76fdd102acb6200751645a122ab496324d5', 1799057694806139, 1799057694816262, 'run', '{"id":"3a82ca514bbf8857","agent":"chat","status":"completed","root_id":"3a82ca514bbf8857","thread_id":"trimmed","model":"scripted:script","model_calls":1,"usage":{"input_tokens":6,"output_tokens":4},"cost":"0","result":"I have read 3.","started_at":"2027-01-04T10:14:54.805748Z","ended_at":"2027-01-04T10:14:54.813217Z","follows":"3a38d72efc6d1d5c","access":{},"fence":1}', 'chat', 'completed', '3a82ca514bbf8857', NULL, '3a82ca514bbf8857', 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/kept', 7, '485c67271484874eb75382c8ade4edb0263c08d4d3fee7f04ba07cd34170830c', 1799057694721322, 1799057694729268, 'run', '{"id":"kept","agent":"chat","status":"completed","root_id":"kept","thread_id":"chat","model":"scripted:script","model_calls":1,"usage":{"input_tokens":6,"output_tokens":4},"cost":"0","result":"I have read 3.","started_at":"2027-01-04T10:14:54.720788Z","ended_at":"2027-01-04T10:14:54.725201Z","follows":"erased","access":{},"fence":1}', 'chat', 'completed', 'kept', NULL, 'kept', 'chat', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/3a38d72efc6d1d5c', 7, '0ae4923e4a0396b74d0029d58c1cbe4f8a567a055413b69fdbb0584a8eca4681', 1799057694788259, 1799057694796833, 'run', '{"id":"3a38d72efc6d1d5c","agent":"chat","status":"completed","root_id":"3a38d72efc6d1d5c","thread_id":"trimmed","model":"scripted:script","model_calls":1,"usage":{"input_tokens":1,"output_tokens":4},"cost":"0","result":"I have read 1.","started_at":"2027-01-04T10:14:54.787834Z","ended_at":"2027-01-04T10:14:54.792092Z","access":{},"fence":1}', 'chat', 'completed', '3a38d72efc6d1d5c', NULL, '3a38d72efc6d1d5c', 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/paused', 1, 'f5cb107c88d2f36ecf9128ed9a307b14c569707bdf4980d0280b7446d78358a7', 1799057694614689, 1799057694614689, 'thread', '{"id":"paused","last_run_id":"paused"}', NULL, NULL, NULL, NULL, NULL, 'paused', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@budget/team', 14, '946fea11507d5f951fcdbd874d4de790e1b97bed8d99414b0b9e5bc22671deb4', 1799057694565368, 1799057694667603, 'budget', '{"id":"team","budget":{"usd":"10"},"opened_with":{"usd":"10"},"reported":{"usd":"0.00030","calls":3,"tool_calls":1,"input_tokens":35,"output_tokens":23,"reasoning_tokens":8}}', 'named', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/finished', 17, '8fc6ab1b81aa02a7677e31f6f43a9f6812814915aabe4d295cddc06055074188', 1799057694584618, 1799057694667538, 'run', '{"id":"finished","agent":"shop","status":"completed","root_id":"finished","thread_id":"finished","labels":{"order":"7"},"model":"scripted:script","model_calls":2,"tool_calls":1,"usage":{"input_tokens":25,"output_tokens":14,"reasoning_tokens":4},"cost":"0.00019","result":"Order 7 is refunded.","started_at":"2027-01-04T10:14:54.582447Z","ended_at":"2027-01-04T10:14:54.663480Z","access":{},"accounts":["team"],"fence":2}', 'shop', 'completed', 'finished', NULL, 'finished', 'finished', NULL, '{"order":"7"}');
INSERT INTO public.eventstore_heads VALUES ('', '@task/ship-7', 1, '6570e89c90ca22da9a96aaf4c92f9c4121b0acfbccebc5e39c488859988e5999', 1799057694670522, 1799057694670522, 'task', '{"id":"ship-7","kind":"ship","input":{"order":7},"backoff":1.0,"created_at":"2027-01-04T10:14:54.670231Z","due_at":"2027-01-04T10:14:54.670231Z","version":1}', 'ship', 'pending', NULL, NULL, NULL, NULL, 1799057694670231, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/erased', 8, '71e80a912567e1ea8862ae571f9aa55c8285df5dea3038a529ca441ce1e0659d', 1799057694681232, 1799057694746964, 'run', '{"id":"erased","agent":"chat","status":"completed","root_id":"erased","thread_id":"chat","model":"scripted:script","model_calls":1,"usage":{"input_tokens":2,"output_tokens":4},"cost":"0","error":{"kind":"erased","message":"Its content was erased."},"started_at":"2027-01-04T10:14:54.680903Z","ended_at":"2027-01-04T10:14:54.696533Z","fence":1}', 'chat', 'completed', 'erased', NULL, 'erased', 'chat', NULL, '{"@erased":"true"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/paused', 9, '7837b1102f24d0440115f9c557d3772a0ebb6ed8284ccc7d26c18637c511d2dd', 1799057694614743, 1799057694625919, 'run', '{"id":"paused","agent":"shop","status":"paused","root_id":"paused","thread_id":"paused","labels":{"order":"7"},"model":"scripted:script","pending":[{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7},"asked_at":"2027-01-04T10:14:54.620166Z"}],"model_calls":1,"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":"0.00011","started_at":"2027-01-04T10:14:54.612837Z","access":{},"accounts":["team"],"fence":1}', 'shop', 'paused', 'paused', NULL, 'paused', 'paused', NULL, '{"order":"7"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/836e32dd5e89752d', 8, '1c1459a258dcf56f7989fe3be5c784fd7cb68f2e9777291100fd6098422b89ba', 1799057694824501, 1799057694835181, 'run', '{"id":"836e32dd5e89752d","agent":"chat","status":"completed","root_id":"836e32dd5e89752d","thread_id":"trimmed","model":"scripted:script","model_calls":1,"usage":{"input_tokens":6,"output_tokens":4},"cost":"0","result":"I have read 3.","started_at":"2027-01-04T10:14:54.824219Z","ended_at":"2027-01-04T10:14:54.830734Z","follows":"3a82ca514bbf8857","access":{},"fence":1}', 'chat', 'completed', '836e32dd5e89752d', NULL, '836e32dd5e89752d', 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@board/paused', 2, '380d1119e240a7cf113378c625345ed0d8af95a744bcaa4be98e7632801e9ce3', 1799057694676394, 1799057694676394, 'board', '{"thread_id":"paused","updated_at":"2027-01-04T10:14:54.676057Z","cards":{"task-1":{"id":"task-1","title":"Write the report","updatedAt":"2027-01-04T10:14:54.676057Z"}},"last_card":1}', NULL, NULL, NULL, NULL, NULL, 'paused', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/trimmed', 3, 'cbc930719cfd351587b81b837dd65f60d24de62bc197f7afefd9d73093001bde', 1799057694788126, 1799057694824462, 'thread', '{"id":"trimmed","last_run_id":"836e32dd5e89752d"}', NULL, NULL, NULL, NULL, NULL, 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/2cb3720aab00696a', 1, '264151960e0c451030f451420282fbcec45f6d9f1c4cf8e515c4928d7575b99b', 1799057694859416, 1799057694859416, 'run', '{"id":"2cb3720aab00696a","agent":"chat","root_id":"2cb3720aab00696a","started_at":"2027-01-04T10:14:54.859197Z","follows":"retried","access":{},"due":"2027-01-04T10:14:54.859197Z"}', 'chat', 'queued', '2cb3720aab00696a', NULL, '2cb3720aab00696a', NULL, 1799057694859197, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/retried', 8, '0e614fdb4453ad061edb0539c795ab309e879891971b8fc1e95794d2188a8aa3', 1799057694839474, 1799057694872511, 'run', '{"id":"retried","agent":"down","root_id":"retried","model":"scripted:script","model_calls":1,"usage":{},"cost":"0","started_at":"2027-01-04T10:14:54.839213Z","retries":1,"access":{},"fence":1,"due":"2027-01-04T10:14:54.872139Z"}', 'down', 'queued', 'retried', NULL, 'retried', NULL, 1799057694872139, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@board/large', 4, 'b8c524c5ce3d34fde39bbb48d6107f211218251a5e0de1369ebbc6894f73dc90', 1799057694875864, 1799057694881639, 'board', '{"thread_id":"large","updated_at":"2027-01-04T10:14:54.880736Z","last_card":2,"saved":3}', NULL, NULL, NULL, NULL, NULL, 'large', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@task/task_56e4da615454db2f22ca1a62', 1, '15709f00097a693b6e6a916ad03c2d7135a14eada8af6f39389c28a18629127c', 1799057694888305, 1799057694888305, 'task', '{"id":"task_56e4da615454db2f22ca1a62","kind":"mail","priority":5,"backoff":1.0,"created_at":"2027-01-04T10:14:54.887907Z","due_at":"2027-01-04T10:14:54.887907Z","version":1}', 'mail', 'pending', NULL, NULL, NULL, NULL, 1799057694887907, '{"@priority":"005","@prioritised":"true"}');
INSERT INTO public.eventstore_heads VALUES ('', '@queue/mail', 2, '4a51892e1a1c2482bc86193ffa3e60cf5807d325960944dba3f4f8f3d87465ec', 1799057694886306, 1799057694920368, 'queue', '{"name":"mail","concurrency":2,"starts":10,"per":60.0,"recent":[{"kind":"task","first":"2027-01-04T10:14:54.897292Z","last":"2027-01-04T10:14:54.897292Z","count":1}]}', 'mail', 'limited', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@task/task_ed0a1c2edc471ecdd626f80b', 3, '0ec0cafad8d24a7e1881c159d7b6ac953e2c278fca96570340b64fc622e8ac9d', 1799057694888254, 1799057694923809, 'task', '{"id":"task_ed0a1c2edc471ecdd626f80b","kind":"mail","status":"completed","priority":5,"backoff":1.0,"worker":"w1","token":1,"created_at":"2027-01-04T10:14:54.887906Z","started_at":"2027-01-04T10:14:54.896870Z","claimed_at":"2027-01-04T10:14:54.896870Z","ended_at":"2027-01-04T10:14:54.923604Z","version":3}', 'mail', 'completed', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@schedule/nightly', 2, 'f6be73476a44a1883e1ce1ff59357c6d048a20c0de567344e5331cf2ca8f9028', 1799057694925822, 1799057694928584, 'schedule', '{"name":"nightly","status":"paused","cron":"0 3 * * *","zone":"Europe/Berlin","task":"mail","agent":null,"input":{},"missed":"latest","priority":0,"labels":null,"attempts":1,"timeout":null,"budgets":[],"next_at":null,"last_at":null,"last_id":null,"error":null,"version":2,"set_in":1,"tenant":""}', 'task mail', 'paused', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@shelf/langgraph/graph', 8, '0df8b2209536d0b0d6794942a34a20a9ec13cafd1367701bbc5e8b30fb354d9e', 1799057696162042, 1799057696254323, 'shelf', '{"framework":"langgraph","thread_id":"graph","subjects":["c-12"]}', 'langgraph', NULL, NULL, NULL, NULL, 'graph', NULL, '{"subject 54257ea16467a0be0b7d7f1479131b98":"c-12"}');
INSERT INTO public.eventstore_heads VALUES ('', '@budget/empty', 3, 'cb9b533fb413b54a98974167dd80749599142e009280cc6986e1d35983f2a927', 1799057694957731, 1799057694972629, 'budget', '{"id":"empty","budget":{"calls":0,"on_exhausted":"pause"},"opened_with":{"calls":0,"on_exhausted":"pause"},"awaited":[{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}]}', 'named', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/broke', 4, '133d74aa6235f7f62cd363e14428f5c07591f7549ff95617585478dc7f437c20', 1799057694961676, 1799057694968361, 'run', '{"id":"broke","agent":"priced","status":"paused","root_id":"broke","pending":[{"id":"budget","kind":"budget","reason":"The budget ''empty'' has 0 calls left, and this needs 1. Raise the limit with journal.budgets.update or `eventstore budget set`.","watch":{"stream":"@budget/empty","version":2,"wakes_on":"change","block":{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}},"asked_at":"2027-01-04T10:14:54.962466Z"}],"started_at":"2027-01-04T10:14:54.959833Z","access":{},"accounts":["empty"],"fence":1}', 'priced', 'paused', 'broke', NULL, 'broke', NULL, NULL, '{"@budget/empty":"@waits"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/signalled', 9, '090d686ee2c9891264d78ad641aff28c0176275fdf51030e26af641cfb6f6434', 1799057694930646, 1799057694954127, 'run', '{"id":"signalled","agent":"order","status":"paused","root_id":"signalled","step":0,"nodes":["collect"],"mid_step":true,"pending":[{"id":"s1-collect:receive1-delivered","kind":"signal","reason":"It waits for the signal ''delivered''.","call_id":"s1-collect","asked_at":"2027-01-04T10:14:54.947677Z","signal":"delivered"}],"started_at":"2027-01-04T10:14:54.930488Z","access":{},"fence":1,"signals_sent":1}', 'order', 'paused', 'signalled', NULL, 'signalled', NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@task/early', 5, '7b081d343a843fa4aa91f0365b8fa68c3bd705e8d78d07a87fa40e1372d21d85', 1799057696121185, 1799057696132747, 'task', '{"id":"early","kind":"ask","backoff":1.0,"worker":"w1","token":1,"control":{"action":"resume","at":"2027-01-04T10:14:56.126278Z"},"created_at":"2027-01-04T10:14:56.120960Z","started_at":"2027-01-04T10:14:56.130207Z","claimed_at":"2027-01-04T10:14:56.130207Z","due_at":"2027-01-04T10:14:56.132540Z","version":5,"apart":{"answer":2}}', 'ask', 'pending', NULL, NULL, NULL, NULL, 1799057696132540, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/packing', 6, '431f473cf4cd0c16712734bf813da9bce23c74e073042eae0574892c53c6840f', 1799057694976527, 1799057696112060, 'run', '{"id":"packing","agent":"pack","status":"paused","root_id":"packing","step":0,"nodes":["work"],"mid_step":true,"pending":[{"id":"s1.1-work.task1","kind":"task","reason":"It waits for the task ''packing.s1.1-work.task1''.","call_id":"s1.1-work","watch":{"stream":"@task/packing.s1.1-work.task1","version":1,"wakes_on":"end","parked":true},"asked_at":"2027-01-04T10:14:56.110071Z"}],"started_at":"2027-01-04T10:14:54.976376Z","access":{},"fence":1}', 'pack', 'paused', 'packing', NULL, 'packing', NULL, NULL, '{"@task/packing.s1.1-work.task1":"@waits"}');
INSERT INTO public.eventstore_heads VALUES ('', '@task/packing.s1.1-work.task1', 2, 'c551acf9de670a4be0d39ba9b4b0ba1d2ec57f22c5d08eb65097d3fa13b8be2d', 1799057695016796, 1799057696113658, 'task', '{"id":"packing.s1.1-work.task1","kind":"parcel","input":7,"parent_id":"packing","root_id":"packing","caller":"node","backoff":1.0,"created_at":"2027-01-04T10:14:55.015521Z","due_at":"2027-01-04T10:14:55.015521Z","awaited":true,"version":2}', 'parcel', 'pending', NULL, 'packing', 'packing', NULL, 1799057695015521, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/graph', 1, '6d3cf4572f0db54c55fa31d38ec8672e54412ab421e15986992e1d159b8f7e9f', 1799057696151240, 1799057696151240, 'thread', '{"id":"graph","last_run_id":"3131ecf1770d74f7"}', NULL, NULL, NULL, NULL, NULL, 'graph', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 2, 'c6243f1d5f47f9cd081ac563435ae17a5514e3f38402c34e7d5bc7c3e708708a', 1799057696192511, 1799057696192511, 'memory-item', '{"prefixes":["4f53cda18c2baa0c0354bb5f9a3ecbe5","ea4454264e268c19f19cc7845925b51e","5ab7ac9dd65169d67f35966f68679c8a"],"items":{"prompts":[{"namespace":["users","c-12"],"value":{"drink":{"text":"Green tea"}}}]},"created_at":"2027-01-04T10:14:56.185857Z","updated_at":"2027-01-04T10:14:56.185857Z","subjects":["c-12"]}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"namespace 0":"4f53cda18c2baa0c0354bb5f9a3ecbe5","namespace 1":"ea4454264e268c19f19cc7845925b51e","namespace 2":"5ab7ac9dd65169d67f35966f68679c8a","subject 54257ea16467a0be0b7d7f1479131b98":"c-12"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/3131ecf1770d74f7', 10, 'b21c55a5d3e8ec73ddf2984bbba77b8eee5f0e4ef67eae13fc1761444537bbcb', 1799057696151314, 1799057696262861, 'run', '{"id":"3131ecf1770d74f7","agent":"graph","status":"paused","root_id":"3131ecf1770d74f7","thread_id":"graph","labels":{"framework":"langgraph","driven_by":"framework"},"model":"fakelistchatmodel:fake-list-chat-model","pending":[{"id":"run:interrupt","kind":"interrupt","reason":"The graph asks a question.","payload":"Refund it?","asked_at":"2027-01-04T10:14:56.262305Z"}],"model_calls":1,"estimated_usage":{"input_tokens":37,"output_tokens":3},"cost":null,"started_at":"2027-01-04T10:14:56.150744Z","access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"langgraph","fence":1}', 'graph', 'paused', '3131ecf1770d74f7', NULL, '3131ecf1770d74f7', 'graph', NULL, '{"framework":"langgraph","driven_by":"framework"}');
INSERT INTO public.eventstore_heads VALUES ('', '@thread/teller', 1, 'a4ed9700320ca11baad76cfa89ef3a83d7de16a1787d80378f261e2d7f1cf056', 1799057696286265, 1799057696286265, 'thread', '{"id":"teller","last_run_id":"84d5e35c4ca3c5be"}', NULL, NULL, NULL, NULL, NULL, 'teller', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/84d5e35c4ca3c5be', 11, 'ebcd1171926a3c277cb76a0eb54fd9e63ab6a61372e099204c47789c2818e1f2', 1799057696286345, 1799057696329586, 'run', '{"id":"84d5e35c4ca3c5be","agent":"teller","status":"paused","root_id":"84d5e35c4ca3c5be","thread_id":"teller","labels":{"framework":"pydantic-ai","driven_by":"framework"},"model":"test:test","pending":[{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":0},"asked_at":"2027-01-04T10:14:56.329110Z"}],"model_calls":1,"usage":{"input_tokens":54,"output_tokens":4},"cost":null,"started_at":"2027-01-04T10:14:56.285752Z","access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"pydantic-ai","fence":1}', 'teller', 'paused', '84d5e35c4ca3c5be', NULL, '84d5e35c4ca3c5be', 'teller', NULL, '{"framework":"pydantic-ai","driven_by":"framework"}');
INSERT INTO public.eventstore_heads VALUES ('', '@@tile/86c59c0f04c56d20/0', 0, '6e15a1806293695232dc8695136eb7f89cd2bd2f6cf128d5231b409ed3f97303782828bb6df74eb74f61d9103103d5cd8e1854aebb53aaaa1942e5f07fd2f504', 1799057696329586, 0, NULL, '{"tenant":null,"number":0,"after":null,"peaks":[],"size":173,"upto":173,"root":"ddad14312a6cb2e0a514a6bacbaa722167ae1fd7ae9acdb88c29dd0b514d1abe","micros":1799057696329586,"tips":[["","@budget/team",14,"946fea11507d5f95"],["","@run/finished",17,"8fc6ab1b81aa02a7"],["","@thread/finished",1,"aea8ce01063ee7fa"],["","@run/paused",9,"7837b1102f24d044"],["","@thread/paused",1,"f5cb107c88d2f36e"],["","@task/ship-7",1,"6570e89c90ca22da"],["","@board/paused",2,"380d1119e240a7cf"],["","@run/erased",8,"71e80a912567e1ea"],["","@thread/chat",4,"91dd57059d85ecf3"],["","@run/kept",7,"485c67271484874e"],["","@run/3a38d72efc6d1d5c",7,"0ae4923e4a0396b7"],["","@thread/trimmed",3,"cbc930719cfd3515"],["","@run/3a82ca514bbf8857",8,"b49dbab1c2ac3779"],["","@run/836e32dd5e89752d",8,"1c1459a258dcf56f"],["","@run/retried",8,"0e614fdb4453ad06"],["","@run/2cb3720aab00696a",1,"264151960e0c4510"],["","@board/large",4,"b8c524c5ce3d34fd"],["","@queue/mail",2,"4a51892e1a1c2482"],["","@task/task_56e4da615454db2f22ca1a62",1,"15709f00097a693b"],["","@task/task_ed0a1c2edc471ecdd626f80b",3,"0ec0cafad8d24a7e"],["","@schedule/nightly",2,"f6be73476a44a188"],["","@run/signalled",9,"090d686ee2c98912"],["","@budget/empty",3,"cb9b533fb413b54a"],["","@run/broke",4,"133d74aa6235f7f6"],["","@run/packing",6,"431f473cf4cd0c16"],["","@task/packing.s1.1-work.task1",2,"c551acf9de670a4b"],["","@task/early",5,"7b081d343a843fa4"],["","@run/3131ecf1770d74f7",10,"b21c55a5d3e8ec73"],["","@thread/graph",1,"6d3cf4572f0db54c"],["","@shelf/langgraph/graph",8,"0df8b2209536d0b0"],["","@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0",2,"c6243f1d5f47f9cd"],["","@run/84d5e35c4ca3c5be",11,"ebcd1171926a3c27"],["","@thread/teller",1,"a4ed9700320ca11b"]]}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@@tile/86c59c0f04c56d20/latest', 0, '0', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_labels VALUES ('', '@run/finished', 'order', '7', 1799057694584618);
INSERT INTO public.eventstore_labels VALUES ('', '@run/paused', 'order', '7', 1799057694614743);
INSERT INTO public.eventstore_labels VALUES ('', '@run/erased', '@erased', 'true', 1799057694681232);
INSERT INTO public.eventstore_labels VALUES ('', '@task/task_56e4da615454db2f22ca1a62', '@priority', '005', 1799057694888305);
INSERT INTO public.eventstore_labels VALUES ('', '@task/task_56e4da615454db2f22ca1a62', '@prioritised', 'true', 1799057694888305);
INSERT INTO public.eventstore_labels VALUES ('', '@run/broke', '@budget/empty', '@waits', 1799057694961676);
INSERT INTO public.eventstore_labels VALUES ('', '@run/packing', '@task/packing.s1.1-work.task1', '@waits', 1799057694976527);
INSERT INTO public.eventstore_labels VALUES ('', '@run/3131ecf1770d74f7', 'driven_by', 'framework', 1799057696151314);
INSERT INTO public.eventstore_labels VALUES ('', '@run/3131ecf1770d74f7', 'framework', 'langgraph', 1799057696151314);
INSERT INTO public.eventstore_labels VALUES ('', '@shelf/langgraph/graph', 'subject 54257ea16467a0be0b7d7f1479131b98', 'c-12', 1799057696162042);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'namespace 0', '4f53cda18c2baa0c0354bb5f9a3ecbe5', 1799057696192511);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'namespace 1', 'ea4454264e268c19f19cc7845925b51e', 1799057696192511);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'namespace 2', '5ab7ac9dd65169d67f35966f68679c8a', 1799057696192511);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'subject 54257ea16467a0be0b7d7f1479131b98', 'c-12', 1799057696192511);
INSERT INTO public.eventstore_labels VALUES ('', '@run/84d5e35c4ca3c5be', 'driven_by', 'framework', 1799057696286345);
INSERT INTO public.eventstore_labels VALUES ('', '@run/84d5e35c4ca3c5be', 'framework', 'pydantic-ai', 1799057696286345);
INSERT INTO public.eventstore_version VALUES ('0002');
SELECT pg_catalog.setval('public.eventstore_positions', 173, true);
ALTER TABLE ONLY public.eventstore_events
    ADD CONSTRAINT eventstore_events_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.eventstore_heads
    ADD CONSTRAINT eventstore_heads_pkey PRIMARY KEY (tenant, stream);
ALTER TABLE ONLY public.eventstore_labels
    ADD CONSTRAINT eventstore_labels_pkey PRIMARY KEY (tenant, stream, key);
ALTER TABLE ONLY public.eventstore_version
    ADD CONSTRAINT eventstore_version_pkey PRIMARY KEY (version_num);
CREATE INDEX eventstore_events_id ON public.eventstore_events USING btree (tenant, stream, id) WHERE (substr(id, 1, 4) <> 'evt_'::text);
CREATE INDEX eventstore_events_root ON public.eventstore_events USING btree (tenant, root_id, "position") WHERE (root_id IS NOT NULL);
CREATE UNIQUE INDEX eventstore_events_stream ON public.eventstore_events USING btree (tenant, stream, version);
CREATE INDEX eventstore_events_tenant ON public.eventstore_events USING btree (tenant, "position") WHERE (tenant <> ''::text);
CREATE INDEX eventstore_events_thread ON public.eventstore_events USING btree (tenant, thread_id, "position") WHERE (thread_id IS NOT NULL);
CREATE INDEX eventstore_heads_all ON public.eventstore_heads USING btree (kind, created, tenant, stream) WHERE (kind IS NOT NULL);
CREATE INDEX eventstore_heads_all_status ON public.eventstore_heads USING btree (kind, status, created, tenant, stream) WHERE (status IS NOT NULL);
CREATE INDEX eventstore_heads_due ON public.eventstore_heads USING btree (kind, due) WHERE (due IS NOT NULL);
CREATE INDEX eventstore_heads_kind ON public.eventstore_heads USING btree (tenant, kind, created, stream) WHERE (kind IS NOT NULL);
CREATE INDEX eventstore_heads_name ON public.eventstore_heads USING btree (tenant, kind, name, created, stream) WHERE (name IS NOT NULL);
CREATE INDEX eventstore_heads_name_due ON public.eventstore_heads USING btree (kind, name, due) WHERE (due IS NOT NULL);
CREATE INDEX eventstore_heads_name_priority ON public.eventstore_heads USING btree (tenant, kind, name, substr(labels, 15, 3), due) WHERE ((due IS NOT NULL) AND (substr(labels, 1, 13) = '{"@priority":'::text));
CREATE INDEX eventstore_heads_parent_id ON public.eventstore_heads USING btree (tenant, kind, parent_id, created, stream) WHERE (parent_id IS NOT NULL);
CREATE INDEX eventstore_heads_priority ON public.eventstore_heads USING btree (tenant, kind, substr(labels, 15, 3), due) WHERE ((due IS NOT NULL) AND (substr(labels, 1, 13) = '{"@priority":'::text));
CREATE INDEX eventstore_heads_root_id ON public.eventstore_heads USING btree (tenant, kind, root_id, created, stream) WHERE (root_id IS NOT NULL);
CREATE INDEX eventstore_heads_status ON public.eventstore_heads USING btree (tenant, kind, status, created, stream) WHERE (status IS NOT NULL);
CREATE INDEX eventstore_heads_tenant_due ON public.eventstore_heads USING btree (tenant, kind, due) WHERE (due IS NOT NULL);
CREATE INDEX eventstore_heads_tenant_name_due ON public.eventstore_heads USING btree (tenant, kind, name, due) WHERE (due IS NOT NULL);
CREATE INDEX eventstore_heads_thread_id ON public.eventstore_heads USING btree (tenant, kind, thread_id, created, stream) WHERE (thread_id IS NOT NULL);
CREATE INDEX eventstore_labels_value ON public.eventstore_labels USING btree (key, value, tenant, created, stream);
CREATE TRIGGER eventstore_no_delete BEFORE DELETE OR TRUNCATE ON public.eventstore_events FOR EACH STATEMENT EXECUTE FUNCTION public.eventstore_refuse();
CREATE TRIGGER eventstore_no_update BEFORE UPDATE ON public.eventstore_events FOR EACH ROW WHEN ((((((((((((((((new."position" IS DISTINCT FROM old."position") OR (new.tenant IS DISTINCT FROM old.tenant)) OR (new.stream IS DISTINCT FROM old.stream)) OR (new.version IS DISTINCT FROM old.version)) OR (new.id IS DISTINCT FROM old.id)) OR (new.micros IS DISTINCT FROM old.micros)) OR (new.type IS DISTINCT FROM old.type)) OR (new.schema_version IS DISTINCT FROM old.schema_version)) OR (new.actor IS DISTINCT FROM old.actor)) OR (new.run_id IS DISTINCT FROM old.run_id)) OR (new.parent_id IS DISTINCT FROM old.parent_id)) OR (new.root_id IS DISTINCT FROM old.root_id)) OR (new.thread_id IS DISTINCT FROM old.thread_id)) OR (new.hash IS DISTINCT FROM old.hash)) OR (COALESCE(new.data, new.salt, new.sealed) IS NOT NULL) OR (new.digest IS NULL) OR ((old.data IS NULL) AND (new.digest IS DISTINCT FROM old.digest)))) EXECUTE FUNCTION public.eventstore_refuse();
