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
INSERT INTO public.eventstore_events VALUES (1, '', '@budget/team', 1, 'evt_9d87963a5e98dd8054ade372', 1799059238392314, 'budget.opened', 1, NULL, NULL, NULL, NULL, NULL, 'e5008912d8a51a755523095bc44dd984ad36b432930b733187bffd1f9de4a437', '{"at":"2027-01-04T10:40:38.391888Z","account":"team","budget":{"usd":"10"}}', '53a1f15ee2bb40d5ad2e8d4c5dc02c84', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (2, '', '@run/finished', 1, 'evt_b115dd5d5d743df19506da2e', 1799059238407116, 'run.started', 1, NULL, 'finished', NULL, 'finished', 'finished', '5f05f56b24c5dc476b33f61c5bb324d53fbdbc18efd410c5e4ccae88819a07e8', '{"run_id":"finished","agent":"shop","input":"Refund order 7. My password is [redacted:password]","at":"2027-01-04T10:40:38.406293Z","root_id":"finished","thread_id":"finished","labels":{"order":"7"},"access":{},"accounts":["team"]}', '34fc7dc5c34f64e2fce18daec20da165', 'c6d1888b52ed:IrhtqWorgmndo//tFIVoYzEhIayIWGqEeIc+ltYyPYbris1APq1ez92nusF1AwXhRGI0SL4CkqVmoIvC1aJdEb6jmAyAw1F6dQoAsHIAABSoLaUGqld+WZ4ppicTk/XQUJaF/lyXkAcMD0FgNWX01YBeltl2XVQT4NXRRvKVrTEAWf+wqWt8L7aqenHeyf15rrnNtXBURnnKJ3IPNz5trg2QM6uqXFhVmnAsyCih/txecDJBd8Qpe5F6PNYpK4mMWI3wcUNTad0VbZA6aDsyOoOl5QW0KO87rNCFMzWuqE0zhOdTbHy9ZVz//Lt62B1RZEItm3bMBKg=', NULL);
INSERT INTO public.eventstore_events VALUES (3, '', '@run/finished', 2, 'evt_9b5b8c1d4239bd63db80d3f7', 1799059238407116, 'run.taken', 1, NULL, 'finished', NULL, 'finished', 'finished', 'c5b38434684369ef195e5263c37acc255ea684a44ded101c27803d3646880388', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:08.406293Z","at":"2027-01-04T10:40:38.406293Z"}', '22b75efb996ea6e92c0e30e9f24a747f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (4, '', '@thread/finished', 1, 'evt_7668ca99a38e0f7826d49229', 1799059238407024, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'finished', '1b1c3f3f40a3a047ba680ff20775d82da94cf7cf15e9ecba4f59733770287716', '{"thread_id":"finished","run_id":"finished"}', 'f55c88e5a98bf808c601ee3c01040422', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (5, '', '@budget/team', 2, 'evt_ed7818456100ed7cd050ba21', 1799059238414738, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, '14d82770bd38a1b262c7767be246091982da82b9263ff46dfe3ec052679d4bb3', '{"at":"2027-01-04T10:40:38.414099Z","hold_id":"finished/m1","input_tokens":99,"granted_output":16384,"run_id":"finished","model":"scripted:script"}', '3d8b12ae5d5e0456288052520c91314b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (6, '', '@budget/team', 3, 'evt_a1c3790e06a15a8da9622d2d', 1799059238414738, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, 'fde4127209fd413c0b4ab28a931725315c71eea6326a8e8d323e5047ef89b049', '{"at":"2027-01-04T10:40:38.414099Z","hold_id":"finished/m1","held":{"amount":{"usd":"0.164038","calls":1,"input_tokens":99,"cached_input_tokens":99,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-04T11:40:38.414099Z","run_id":"finished","model":"scripted:script","price":{"input":"2","output":"10"}}}', 'e51a778cf427bce2b8e68f206bee4419', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (7, '', '@run/finished', 3, 'evt_eae5e867cfff6b3bf9abfd3f', 1799059238414655, 'run.setup_changed', 1, NULL, 'finished', NULL, 'finished', 'finished', '18fa7379e0c9a9ede31e682a7eb5513c69c854e307315b45783297e4232eca80', '{"setup":{"model":{"vendor":"scripted","name":"script"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"],"additionalProperties":false}}]}}', '14dba5ff7aae5e6f4d086c6b62561434', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (8, '', '@run/finished', 4, 'evt_bb4f91c77ef89565abb09f11', 1799059238414655, 'model.requested', 1, NULL, 'finished', NULL, 'finished', 'finished', '1c5fd8e5c2e4da3cf4ac539b9376dc02a2337e149e2de399878f0d1e8c3d4beb', '{"model_call_id":"m1","forecast":{"input_tokens":99,"price":{"input":"2","output":"10"}}}', '6e42858b722056b69a704928879c9247', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (9, '', '@budget/team', 4, 'evt_5e4fdf669c817faf1f971a3b', 1799059238419236, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, 'dd063b291dd7e6cff9f986f881458e0318e518fe892b4c70af1e3d361cd34fc8', '{"at":"2027-01-04T10:40:38.418743Z","amount":{"usd":"0.00011","calls":1,"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"hold_id":"finished/m1","cost":{"usd":"0.00011","source":"override"},"run_id":"finished","model":"scripted:script"}', '49a8e43d37ad789b2313d2e3aeb606f4', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (10, '', '@budget/team', 5, 'evt_d3e4e62f096ef8b0cfd3658e', 1799059238419236, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, '4f6dcdaf4095113bcdf2a7d338c42434aa41d3596dd13f45e161c394f8b35bc4', '{"at":"2027-01-04T10:40:38.418743Z","hold_id":"finished/m1","refund":{"usd":"0.163928","input_tokens":89,"cached_input_tokens":99,"output_tokens":16375,"reasoning_tokens":16380},"overrun":{"usd":"0"},"run_id":"finished","model":"scripted:script"}', 'a81c5445540ede1c153793b0cd2c1943', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (11, '', '@run/finished', 5, 'evt_5ab08aa9abbcdd5354b3efb3', 1799059238419166, 'model.reasoning', 1, NULL, 'finished', NULL, 'finished', 'finished', '4a08fb6f9f133af2c4f39a24238ec02365db2a0fb9e42176e85b890bcb6628bb', '{"model_call_id":"m1","text":"It was broken."}', '21a95a1bbd5808066f2cb605099ccb56', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (12, '', '@run/finished', 6, 'evt_afe496891ef5c71dc4940aae', 1799059238419166, 'model.replied', 1, NULL, 'finished', NULL, 'finished', 'finished', '9f536ee4431924dc3b8c13c1dce0dac63952c74bdbc8a127ea1b4a63e8405c1c', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"reasoning","text":"It was broken."},{"type":"tool_call","name":"refund","arguments":"{\"order\": 7}","id":"m1-t1"}]},"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":{"usd":"0.00011","source":"override"},"model":"scripted:script"}', 'd08b76cc91696d2854473cd62038c692', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (13, '', '@run/finished', 7, 'evt_5fec6358e2ef3437623d60f4', 1799059238419166, 'tool.call_complete', 1, NULL, 'finished', NULL, 'finished', 'finished', '2c4e49142632777f35abc284eaaa712c93a6b09625936b56f38db15637479d7c', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 7}"}', 'fdc0ec43b432cb0719fcb335870e9ef4', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (14, '', '@run/finished', 8, 'evt_7aa00eb3a06d52f437252c68', 1799059238419166, 'run.input_requested', 1, NULL, 'finished', NULL, 'finished', 'finished', 'ca4a45359ea4ff6160b2f709a957d4976e21e3e6f00fcf362a7b1150175bbbe1', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7},"asked_at":"2027-01-04T10:40:38.411332Z"}}', 'c7724432ba1f3b1be61fd3a5dea55fa2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (15, '', '@run/finished', 9, 'evt_55caa9ba47be03c06c656ba1', 1799059238419166, 'run.paused', 1, NULL, 'finished', NULL, 'finished', 'finished', '0bb44f73be152d3c9333342e14071b21cd5605f6bba5f7956723bc1e13f7df9e', '{"at":"2027-01-04T10:40:38.411484Z"}', 'a45575360c3cd2c57401e935b1c10dec', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (16, '', '@run/paused', 1, 'evt_8eb7bb3e520c401ba5e61ed4', 1799059238425579, 'run.started', 1, NULL, 'paused', NULL, 'paused', 'paused', 'edb124cf6c2a751522108bec9d5adf0af2d9a16ecd35f6fd367c87bac2a21848', '{"run_id":"paused","agent":"shop","input":"Refund order 7. My password is [redacted:password]","at":"2027-01-04T10:40:38.425008Z","root_id":"paused","thread_id":"paused","labels":{"order":"7"},"access":{},"accounts":["team"]}', 'ea581b267bfdedcaad1e06d291b9101d', 'c6d1888b52ed:/bd/KY7gRgkf2/4JyL36P8ty1S0+oUkemKmH7Frd9X1UX1mNFE0lnJ7cRnLnbuYmFhpO/w2gEduWYBBgNwl5i9IgyXpd37LfVdPoMItWEKLyL0QuAhwfJIs4vBiJzhY1ccSfXuxLtAZM1idSxKCg6O+w0oC4Ksfli4yflY7msz2LRji/8BczAJNoSMKUXywD28ktiwSPlbBpuHHOSaiSsriw/sZKe93QkYdWf5tdux0Ntv6+dD3wRyqXivKeWk7gDb42o2QSrhenDDwHm9Rovdq2coWcFNqNlfAz1F1SbL/EqBOsyIf6IEPQ4X51jXuprWg=', NULL);
INSERT INTO public.eventstore_events VALUES (17, '', '@run/paused', 2, 'evt_5e0257eb06931ade36685f5f', 1799059238425579, 'run.taken', 1, NULL, 'paused', NULL, 'paused', 'paused', 'eda12fe2a68a59ee78c7b2eb1c6aa166dbf00ebec39f303b2cba17995d931263', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:08.425008Z","at":"2027-01-04T10:40:38.425008Z"}', 'a0fdd33b2f84499f88c87fcc162e03c5', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (18, '', '@thread/paused', 1, 'evt_17e54ea5ecbe7a51bea491b5', 1799059238425516, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'paused', 'd5810557a33d5962ba72f603ae2e542a023466195087fe8440ac4e62b88be88e', '{"thread_id":"paused","run_id":"paused"}', '14778e20ed4c3c8d1791b5fee0b385ec', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (19, '', '@budget/team', 6, 'evt_c5dc8bb14ecd4f967909094f', 1799059238430386, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, '44e4a0d21e7de02c673e6c2e837bf1a75079711ab03ebb689e3b2972c1118909', '{"at":"2027-01-04T10:40:38.429764Z","hold_id":"paused/m1","input_tokens":99,"granted_output":16384,"run_id":"paused","model":"scripted:script"}', '523fb89149b1de054154b2ab21f0cf94', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (20, '', '@budget/team', 7, 'evt_f33e746c362d14d41d1da756', 1799059238430386, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, 'f3e1800c719c1a24f26942e9490cecb22b9fc2e814b23c64e90b4482b038e3e6', '{"at":"2027-01-04T10:40:38.429764Z","hold_id":"paused/m1","held":{"amount":{"usd":"0.164038","calls":1,"input_tokens":99,"cached_input_tokens":99,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-04T11:40:38.429764Z","run_id":"paused","model":"scripted:script","price":{"input":"2","output":"10"}}}', 'b85332d3d1545552be6bafef1ae9e991', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (21, '', '@run/paused', 3, 'evt_aea9aa22d7eeba167bbeeaa0', 1799059238430288, 'run.setup_changed', 1, NULL, 'paused', NULL, 'paused', 'paused', 'd89c12a212cbbdcc01ae888a203ff3cfd155d54bfdc8b953187c60ff9bc700da', '{"setup":{"model":{"vendor":"scripted","name":"script"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"],"additionalProperties":false}}]}}', 'e025291cff53087e7b49cdb56fd6b876', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (22, '', '@run/paused', 4, 'evt_2340e2cd8fb884fd79e556cc', 1799059238430288, 'model.requested', 1, NULL, 'paused', NULL, 'paused', 'paused', '3f62715f318f39041a5fb02781c6e5b849633184581e11ed8bde5431cefd7c75', '{"model_call_id":"m1","forecast":{"input_tokens":99,"price":{"input":"2","output":"10"}}}', '6395d82fb9525d62433e5ac176f7f231', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (23, '', '@budget/team', 8, 'evt_9422011bc9359c6fd0a381a3', 1799059238434176, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '2633705be1f814bbf9cf4682f538f6390b20687943d278501551955f214eb07c', '{"at":"2027-01-04T10:40:38.433713Z","amount":{"usd":"0.00011","calls":1,"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"hold_id":"paused/m1","cost":{"usd":"0.00011","source":"override"},"run_id":"paused","model":"scripted:script"}', 'c055e95b1448378e6d7047f0c95dbf5f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (24, '', '@budget/team', 9, 'evt_1203b994824572cfca957269', 1799059238434176, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, '98e998823b4c5f45c77276a36ff615563f32586545ce5d9f4aca7e52cc788cda', '{"at":"2027-01-04T10:40:38.433713Z","hold_id":"paused/m1","refund":{"usd":"0.163928","input_tokens":89,"cached_input_tokens":99,"output_tokens":16375,"reasoning_tokens":16380},"overrun":{"usd":"0"},"run_id":"paused","model":"scripted:script"}', 'bddef1ac5edd58b4efc3ef61205ff37f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (25, '', '@run/paused', 5, 'evt_c81ae980204292da8f3884dc', 1799059238434096, 'model.reasoning', 1, NULL, 'paused', NULL, 'paused', 'paused', '696201762d01fd6f819380057d7c415bffcbb88a96d5c64ff6f0be1257d87000', '{"model_call_id":"m1","text":"It was broken."}', '6ff2c77a472f70f0197aec228f50550d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (26, '', '@run/paused', 6, 'evt_8f33fca6fc6e81ec6116a071', 1799059238434096, 'model.replied', 1, NULL, 'paused', NULL, 'paused', 'paused', 'ea196937d966f0110be21a3615279b8cfa5d7e50aa3d461977bbd4e2a4b47e15', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"reasoning","text":"It was broken."},{"type":"tool_call","name":"refund","arguments":"{\"order\": 7}","id":"m1-t1"}]},"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":{"usd":"0.00011","source":"override"},"model":"scripted:script"}', '47dc9fb484b33ff01af4bddda779ea80', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (27, '', '@run/paused', 7, 'evt_2707eda25777fc9dbc86170f', 1799059238434096, 'tool.call_complete', 1, NULL, 'paused', NULL, 'paused', 'paused', 'd28d793a2d16677856e7291a5da120c3bc08e282509dd5fc8304db2060156cab', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 7}"}', '51625456b9f7e83592e3650ad6253770', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (28, '', '@run/paused', 8, 'evt_16b17ebff53d9047630eb784', 1799059238434096, 'run.input_requested', 1, NULL, 'paused', NULL, 'paused', 'paused', '6eee4b4f55e519d44a37e48f3704c045852187be7cf6dc92f8d1645f8439340c', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7},"asked_at":"2027-01-04T10:40:38.429163Z"}}', '6f688ecf1da8f3fa8cb610b807843c02', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (29, '', '@run/paused', 9, 'evt_f773152ff0e0476b037ac57a', 1799059238434096, 'run.paused', 1, NULL, 'paused', NULL, 'paused', 'paused', '4926bb9b90965f2f5798747d17ed32e91290c34858489fcec711ccc84dfa3a91', '{"at":"2027-01-04T10:40:38.429282Z"}', 'fa3e73e902be66e18d25d522dda67a9c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (30, '', '@run/finished', 10, 'evt_129b256e7a423ef2f68a877d', 1799059238441110, 'run.answered', 1, NULL, 'finished', NULL, 'finished', 'finished', '4469b91f093ec551f3ff2bee6fe02d40c97972ea2e036d999e7ae06655b68ca2', '{"pending_id":"m1-t1:approval","answer":{"type":"approve"},"at":"2027-01-04T10:40:38.440890Z"}', 'ffa54971619bd4d782580c86b8f0eaa3', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (31, '', '@run/finished', 11, 'evt_01744f0241be23c2fc7e6fc9', 1799059238452728, 'run.taken', 1, NULL, 'finished', NULL, 'finished', 'finished', '73da06d356f6ec79a156acddd3a0a26ce2295ee286d695bb6eba51e944145f83', '{"fence":2,"owner":"host:28819","until":"2027-01-04T10:41:08.452522Z","at":"2027-01-04T10:40:38.452522Z"}', '42df50fbbd43e419d46f2863b00f7721', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (32, '', '@budget/team', 10, 'evt_b14df5c615bacce5cc9789ea', 1799059238461076, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '0a57e283b57919fb894c714015dcd525fd7c3163998197886cc8483e5c109253', '{"at":"2027-01-04T10:40:38.460460Z","amount":{"usd":"0","tool_calls":1},"run_id":"finished"}', 'd89756f5a27211e82ccc1875d990320c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (33, '', '@run/finished', 12, 'evt_7b1f2c552e4472bbaf57636a', 1799059238460764, 'tool.started', 1, NULL, 'finished', NULL, 'finished', 'finished', '0b9f7f15d62d3d1674043742c2e81b865fe294337dc646b4eb34c6ddb74e17e3', '{"tool_call_id":"m1-t1","name":"refund","once":true}', 'fddebacffca325c25fab75a407128be5', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (34, '', '@budget/team', 11, 'evt_5b76c813da228062abf17ea1', 1799059238464162, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, 'b75354a77a25e6eae5c6af79ba2cbe58e6129ea7bd03d0ec30e60312ce8757a4', '{"at":"2027-01-04T10:40:38.463650Z","hold_id":"finished/m2","input_tokens":164,"granted_output":16384,"run_id":"finished","model":"scripted:script"}', 'd41b2831d0ed3a8a0a4e9b46bbef658c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (35, '', '@budget/team', 12, 'evt_4fb040cef4d9c8808f365640', 1799059238464162, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, 'ada80359d6604a5b5a921b4e1bd05cad67ebd1e41d6e52ea2f7fb57f684d46b5', '{"at":"2027-01-04T10:40:38.463650Z","hold_id":"finished/m2","held":{"amount":{"usd":"0.164168","calls":1,"input_tokens":164,"cached_input_tokens":164,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-04T11:40:38.463650Z","run_id":"finished","model":"scripted:script","price":{"input":"2","output":"10"}}}', '5c27e39d842b021cf8e75090cefb32ff', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (36, '', '@run/finished', 13, 'evt_eba0b22abc3c4499bb498985', 1799059238464075, 'tool.returned', 1, NULL, 'finished', NULL, 'finished', 'finished', 'ad0a297a3bcc19678bd920c1b7dd9c682569642883bcdbd6ac0303b482ae1460', '{"tool_call_id":"m1-t1","result":"Order 7 is refunded."}', '94b028d0e170b8ef88bf816b076e766d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (37, '', '@run/finished', 14, 'evt_21950888d97fb041e7602426', 1799059238464075, 'model.requested', 1, NULL, 'finished', NULL, 'finished', 'finished', 'ae86c13f1518d65e1ec2232608c3ba91ea4ddcf174dccdcd0b38fb81403e24c9', '{"model_call_id":"m2","forecast":{"input_tokens":164,"price":{"input":"2","output":"10"}}}', '861d952e33623ab3b6ea300552cccf70', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (64, '', '@thread/chat', 4, 'evt_db5014f00e9f99858119e0a4', 1799059238536758, 'thread.runs_excluded', 1, NULL, NULL, NULL, NULL, 'chat', 'd0ec9253856474f67f2a6c2419187b73c75657fcbfa3581d8ed39fda18049481', '{"run_ids":["erased"]}', '881425a213abcb4235ac658074e07903', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (38, '', '@budget/team', 13, 'evt_ffa4436956d1a6e1f4167e65', 1799059238466081, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '20ca0f8eea8b734e168508d1399305f570494c1cd020b41bc54e4fda4f1c4805', '{"at":"2027-01-04T10:40:38.465534Z","amount":{"usd":"0.00008","calls":1,"input_tokens":15,"output_tokens":5},"hold_id":"finished/m2","cost":{"usd":"0.00008","source":"override"},"run_id":"finished","model":"scripted:script"}', 'fac3f9b6bfcb0391627828fb4540a406', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (39, '', '@budget/team', 14, 'evt_3b1cfcba99da8931d5ad9351', 1799059238466081, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, 'bfd58e84abaf0f5b60cbddce5797e0c5faba93593eb9f5bc162978c2badf2d63', '{"at":"2027-01-04T10:40:38.465534Z","hold_id":"finished/m2","refund":{"usd":"0.164088","input_tokens":149,"cached_input_tokens":164,"output_tokens":16379,"reasoning_tokens":16384},"overrun":{"usd":"0"},"run_id":"finished","model":"scripted:script"}', '20e9b4a8e1660fc249e5e8768709640e', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (40, '', '@run/finished', 15, 'evt_61ad020e2ba3b937490f4bbc', 1799059238466009, 'model.text', 1, NULL, 'finished', NULL, 'finished', 'finished', '60294ecd1b90241cedb2dca1d561f92a47224b228ccf988d761bfeda1ac40c7a', '{"model_call_id":"m2","text":"Order 7 is refunded."}', '05181b691d75f4260d79fe6bf0fbfab8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (41, '', '@run/finished', 16, 'evt_2b248197088b1df55ee7b625', 1799059238466009, 'model.replied', 1, NULL, 'finished', NULL, 'finished', 'finished', '32f64c0e553fac0688b3daa7e5272156dc232311e37e0a9869f4562e2eb7e52a', '{"model_call_id":"m2","reply":{"type":"reply","parts":[{"type":"text","text":"Order 7 is refunded."}]},"usage":{"input_tokens":15,"output_tokens":5},"cost":{"usd":"0.00008","source":"override"},"model":"scripted:script"}', 'de05146e4b3375e3b0daa496e83ed6f2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (42, '', '@run/finished', 17, 'evt_75d60019f930e5e3f52db19f', 1799059238466009, 'run.completed', 1, NULL, 'finished', NULL, 'finished', 'finished', '39143824c2845267a375f714a1d9b3b6790c723310f1b73c4724692d1281db67', '{"output":"Order 7 is refunded.","at":"2027-01-04T10:40:38.461870Z"}', 'dc9c6344f6029fe02fc289d0fd57a0bc', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (43, '', '@task/ship-7', 1, 'evt_75241e30eee64771e7a7d599', 1799059238469741, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, 'e366b0f69935f7b4f93cca761badc5cdcab0c9d85cf0589e85005ce9192d053c', '{"at":"2027-01-04T10:40:38.469484Z","task_id":"ship-7","kind":"ship","attempts":1,"backoff":1.0,"takeovers":5,"input":{"order":7}}', '21a52f4e86390dffcd984b9c60a9a6e9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (44, '', '@board/paused', 1, 'evt_d2aa447fe94929ef73d84d2e', 1799059238473335, 'board.opened', 1, NULL, NULL, NULL, NULL, 'paused', '500150e791a514854bec08a72c96cce1141f9bc5d2494cc400fcde7bacd49888', '{"at":"2027-01-04T10:40:38.472989Z","by":null,"thread_id":"paused","root_id":null}', 'ffd1b37447c158b0fc0168273f01768d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (45, '', '@board/paused', 2, 'evt_e4c63added8d57e3aa110c4d', 1799059238473335, 'board.card_added', 1, NULL, NULL, NULL, NULL, 'paused', '801ef85abefca17d7f4938595b303b71b313339bfac1ff8ac2cce1e101cedf09', '{"at":"2027-01-04T10:40:38.472989Z","by":null,"card_id":"task-1","changes":{"title":"Write the report"}}', 'e01fab0ab9f50fd457afc0391191216b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (65, '', '@run/46ed5b62d9833f5b', 1, 'evt_616db21b3cd00f7d61d3fa42', 1799059238544214, 'run.started', 1, NULL, '46ed5b62d9833f5b', NULL, '46ed5b62d9833f5b', 'trimmed', '2ec1c244905c8c73705ee3e3991e79334b8d704a9eea8b74ae2d42c8b2c58053', '{"run_id":"46ed5b62d9833f5b","agent":"chat","input":"a","at":"2027-01-04T10:40:38.543944Z","root_id":"46ed5b62d9833f5b","thread_id":"trimmed","access":{}}', '90fafe15bfcc825dfa21e7dbb1e61669', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (66, '', '@run/46ed5b62d9833f5b', 2, 'evt_7086fdfee9bfb006dbbc123c', 1799059238544214, 'run.taken', 1, NULL, '46ed5b62d9833f5b', NULL, '46ed5b62d9833f5b', 'trimmed', 'a6824ff16e44e8ab51a943c0888ee3777ec203437f5b31329d555bf7208a2b9f', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:08.543944Z","at":"2027-01-04T10:40:38.543944Z"}', '553845a23ec15172d9ea9639e20e3643', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (48, '', '@thread/chat', 1, 'evt_75963546248ff921e5155d69', 1799059238475818, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'chat', '7506d220f472b25d7499fde0806d09d3999166582e8a3f3ebe8f1487528899b8', '{"thread_id":"chat","run_id":"erased"}', 'd6bfb8caeff75199689d7928e707fa67', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (67, '', '@thread/trimmed', 1, 'evt_07456652a7b25430bed1e89a', 1799059238544163, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'trimmed', '10290b825c3d1149f2f1091918c7f6d382a2491d82b2b3e224da73ebf24e22df', '{"thread_id":"trimmed","run_id":"46ed5b62d9833f5b"}', '8f142e95d7dbc1b1a2db1d26ef9ca055', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (68, '', '@run/46ed5b62d9833f5b', 3, 'evt_e3ee4d74dba7bf6608db5013', 1799059238549666, 'run.setup_changed', 1, NULL, '46ed5b62d9833f5b', NULL, '46ed5b62d9833f5b', 'trimmed', '42cbd193fa2867cceb363a9e6768a3fe9a19fd24a5dc6b7a0a3948576c62d320', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '6caa7441a7b5e71aa64f9a52371660be', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (69, '', '@run/46ed5b62d9833f5b', 4, 'evt_ebe5c2e50213bd791ffafa88', 1799059238549666, 'model.requested', 1, NULL, '46ed5b62d9833f5b', NULL, '46ed5b62d9833f5b', 'trimmed', 'bc73fb602168716556cd07a334d6cdd69ede6c05f0b2354458aa4aeae4fce30a', '{"model_call_id":"m1","forecast":{"input_tokens":24,"price":{"input":"0","output":"0"}}}', '996e10edecb0f15a41259d088215f4a2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (70, '', '@run/46ed5b62d9833f5b', 5, 'evt_2da043efb085c45ef67c61a7', 1799059238552158, 'model.text', 1, NULL, '46ed5b62d9833f5b', NULL, '46ed5b62d9833f5b', 'trimmed', 'b295289d014149b40618646e55e03a7b387864aaf00be50fb504544678505447', '{"model_call_id":"m1","text":"I have read 1."}', '865866fea0d0af2199093b6ea750e422', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (81, '', '@run/b4a9a31d4fd8d57c', 8, 'evt_e2342e9210272007a59150bf', 1799059238561973, 'run.completed', 1, NULL, 'b4a9a31d4fd8d57c', NULL, 'b4a9a31d4fd8d57c', 'trimmed', '5fd775e5bac7c2fd582b2b26c6603e37725daebd321479a42abdc78915f96784', '{"output":"I have read 3.","at":"2027-01-04T10:40:38.560512Z"}', 'e385c7439bfa2f8f4764ade4d411a54f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (54, '', '@run/kept', 1, 'evt_90ba183f965fe2c82d821c1d', 1799059238498422, 'run.started', 1, NULL, 'kept', NULL, 'kept', 'chat', '1366e1bbf9184bb1e1d53e438984c625052a2e39bac80cb7231a940889002077', '{"run_id":"kept","agent":"chat","input":"kept","at":"2027-01-04T10:40:38.498162Z","root_id":"kept","thread_id":"chat","follows":"erased","access":{},"files":[{"media_type":"application/pdf","data":"JVBERi0xLjc=","size":8}]}', '4912bbc3764d9783aa296d2bd55872f1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (55, '', '@run/kept', 2, 'evt_3635c01e5a18dd64a50c20de', 1799059238498422, 'run.taken', 1, NULL, 'kept', NULL, 'kept', 'chat', 'ca0345300d21365e8049c99b8801da704b76a4d1203f98d4b1512bb3e3e637ce', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:08.498162Z","at":"2027-01-04T10:40:38.498162Z"}', '79db12499a533bb4cdca62a41a70403c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (56, '', '@thread/chat', 2, 'evt_b2a23bcb7c4c5f4e2e3cbe69', 1799059238498382, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'chat', '6282b88957992eabf8f6ee1f1cb37303f7dda312fd947c00d9c215845f05c80b', '{"thread_id":"chat","run_id":"kept"}', '1404ef4727d137b1f2163a60f13ce6c2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (57, '', '@run/kept', 3, 'evt_326eeb7d696788c92054148b', 1799059238501124, 'run.setup_changed', 1, NULL, 'kept', NULL, 'kept', 'chat', '4b9f3cf0dc3c18293129263d6255bf62d2d3ed378cc69a58a68d020a6916d935', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '5546ce14cc6b1d4fd047a33b5a38ee79', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (58, '', '@run/kept', 4, 'evt_ccb12c3f73743130988818d1', 1799059238501124, 'model.requested', 1, NULL, 'kept', NULL, 'kept', 'chat', 'c514ec3424ae514deb2884c99bc0db3aac8c88e0236b6da3954c51820af6b6c9', '{"model_call_id":"m1","forecast":{"input_tokens":5057,"price":{"input":"0","output":"0"}}}', 'fba547021d8dd4cac2d34b6f24740e86', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (59, '', '@run/kept', 5, 'evt_0cb4c033250822e39feb097b', 1799059238503926, 'model.text', 1, NULL, 'kept', NULL, 'kept', 'chat', 'ad0e37a73ee9cb3b938607c08e9e797ad44fac47cb8379806ddd4d0b00ef12c3', '{"model_call_id":"m1","text":"I have read 3."}', '5821cc5b3b61919dfe1be601c1275e34', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (60, '', '@run/kept', 6, 'evt_dc50f62e2528d1c1a00efc82', 1799059238503926, 'model.replied', 1, NULL, 'kept', NULL, 'kept', 'chat', 'acf2bc6466b3a3ef7f6afb8b42f3c3bbd2ef5ee249479fdd7856648a1be6cae6', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 3."}]},"usage":{"input_tokens":6,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', 'b40a890a7431939433616dc29470b0da', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (61, '', '@run/kept', 7, 'evt_98dfb1a3ac8220aa96e8a145', 1799059238503926, 'run.completed', 1, NULL, 'kept', NULL, 'kept', 'chat', '8211a2329a2020284bcba8b71f134bdc9eae481016d37c0d5619e23aa2230f32', '{"output":"I have read 3.","at":"2027-01-04T10:40:38.501278Z"}', '3fb58ff47885a42e5babf16e245bc636', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (62, '', '@run/erased', 8, 'evt_8313b817e01e881a2fb0f8c0', 1799059238518872, 'stream.erased', 1, NULL, 'erased', NULL, 'erased', 'chat', '894d75d32008a50c8649374d222d120ab4aa4964eee5c188e6e937ebf5b36313', '{"dropped":[[1,7]],"state":"{\"id\":\"erased\",\"agent\":\"chat\",\"status\":\"completed\",\"root_id\":\"erased\",\"thread_id\":\"chat\",\"model\":\"scripted:script\",\"model_calls\":1,\"usage\":{\"input_tokens\":2,\"output_tokens\":4},\"cost\":\"0\",\"error\":{\"kind\":\"erased\",\"message\":\"Its content was erased.\"},\"started_at\":\"2027-01-04T10:40:38.475576Z\",\"ended_at\":\"2027-01-04T10:40:38.484027Z\",\"fence\":1}","spent":{"6":["scripted:script",{"reported":{"usd":"0","calls":1,"input_tokens":2,"output_tokens":4},"usage":{"input_tokens":2,"output_tokens":4}}]},"signature":"d9cb4fb55207a573f7ebc9c9f893eb1341d0d2a73941369888a915c66c08de986ec8c3f0936bb27e2bfccebbf9b0fade8c82724457153326b10c9d671b189601"}', '38d506b2501c42bb9e237af2442a1f93', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (63, '', '@thread/chat', 3, 'evt_0eaac1431c57031fe9ac39e0', 1799059238518916, 'thread.run_erased', 1, NULL, NULL, NULL, NULL, 'chat', 'a009fbacef4c6aacd080196e29a1dea98f3d68e89806b3305d9d9e22197c61cb', '{"run_id":"erased"}', 'c470c22b4bc89a03fad37904c9e15708', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (46, '', '@run/erased', 1, 'evt_352a5cf6069045afa6ae33f1', 1799059238475863, 'run.started', 1, NULL, 'erased', NULL, 'erased', 'chat', '94976394597f59fbccf1dd95b7383352684e0bc34013e6f3600e78c36f77d573', NULL, NULL, NULL, 'a0626b97ef694ea43b6efaa94cec13f3f5320295469881b5ca90079e96d21d72');
INSERT INTO public.eventstore_events VALUES (47, '', '@run/erased', 2, 'evt_eaba5900d60af0b5f488c4e5', 1799059238475863, 'run.taken', 1, NULL, 'erased', NULL, 'erased', 'chat', '6ea743518f6a62c92467b0a6a137464194044e5a92a443c33435fbbe1e7c44af', NULL, NULL, NULL, 'e748c214816028ce85078bf413e8a607dcc510b2946cf4da6d733b661f5b4272');
INSERT INTO public.eventstore_events VALUES (49, '', '@run/erased', 3, 'evt_9e7cf54bfabf3aed6075f7c3', 1799059238477860, 'run.setup_changed', 1, NULL, 'erased', NULL, 'erased', 'chat', 'e21ee33007278e05a65e0eff02b4d625fa38aad1295d36ea8d36bb96ba6a98ba', NULL, NULL, NULL, '6bd45ba7c4e08b22a05d3a14784f8300e3f98fdadf340d84a9d9e00de2c25cfa');
INSERT INTO public.eventstore_events VALUES (50, '', '@run/erased', 4, 'evt_7c228e3d955cf24e6b11106b', 1799059238477860, 'model.requested', 1, NULL, 'erased', NULL, 'erased', 'chat', 'a11f4c6dc508ec70fc1f9422cb77d735e89fbeb459c0d62aa6f4a64921798109', NULL, NULL, NULL, '31fe163188a78b303619a16cc3ce6be110c49e4b8f2953ceae320f36de558265');
INSERT INTO public.eventstore_events VALUES (51, '', '@run/erased', 5, 'evt_3298605d98f2cf870033594e', 1799059238486066, 'model.text', 1, NULL, 'erased', NULL, 'erased', 'chat', '296f1d91d15cae3038c21208ebab898fbc15a7fcc198cd92150969b01abd7d71', NULL, NULL, NULL, '3e2b1b1dcc5b2ef951a9e3c6b997309f5be2b8eeb3d8771eabde74804268305b');
INSERT INTO public.eventstore_events VALUES (52, '', '@run/erased', 6, 'evt_863ec653fa29e87c47cd350f', 1799059238486066, 'model.replied', 1, NULL, 'erased', NULL, 'erased', 'chat', '0a12e478507146fdd7f1604412cc18c8811f3bef532d227f1de209f37716fef6', NULL, NULL, NULL, '7a96b98c32465a9dc8615b76288af35f2be285aff943b715360a5c98ebd37c0a');
INSERT INTO public.eventstore_events VALUES (53, '', '@run/erased', 7, 'evt_cd0be31bcd95fbb035841e42', 1799059238486066, 'run.completed', 1, NULL, 'erased', NULL, 'erased', 'chat', 'fb4146e72728312d0f2e55208232efb06dffc922d56f98a86a37393edaea163d', NULL, NULL, NULL, 'a30a6abad0b04fe0bea606f8d94cd1973d45d1f5948d2fa5b7672075f01492e5');
INSERT INTO public.eventstore_events VALUES (71, '', '@run/46ed5b62d9833f5b', 6, 'evt_311d68935304bb9c8a899253', 1799059238552158, 'model.replied', 1, NULL, '46ed5b62d9833f5b', NULL, '46ed5b62d9833f5b', 'trimmed', '073ca8fcdcee231a87c4e2316a121a0d812707cd5625ce64884f3292ec8fd35e', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 1."}]},"usage":{"input_tokens":1,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', 'a9a6bab98549c436f52db41ddf96cb32', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (72, '', '@run/46ed5b62d9833f5b', 7, 'evt_000b8b7575a216956753b48d', 1799059238552158, 'run.completed', 1, NULL, '46ed5b62d9833f5b', NULL, '46ed5b62d9833f5b', 'trimmed', '055cc1fac16600accdd90a65ec1af11b001c3400bcf4c30cc2159ef30f389ac8', '{"output":"I have read 1.","at":"2027-01-04T10:40:38.546728Z"}', '53e22530e0eb25cebe0bf2cedc984cac', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (73, '', '@run/b4a9a31d4fd8d57c', 1, 'evt_7ce901d758d15e8a6143962b', 1799059238558089, 'run.started', 1, NULL, 'b4a9a31d4fd8d57c', NULL, 'b4a9a31d4fd8d57c', 'trimmed', 'c4832f6c877b4bc12a1341d9d45b16259f569709e473dbcd318525bccad6e0e2', '{"run_id":"b4a9a31d4fd8d57c","agent":"chat","input":"b","at":"2027-01-04T10:40:38.557834Z","root_id":"b4a9a31d4fd8d57c","thread_id":"trimmed","follows":"46ed5b62d9833f5b","access":{}}', '1499497ca48680a0221d2389997972a4', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (74, '', '@run/b4a9a31d4fd8d57c', 2, 'evt_c88296d2d3ea5102749c5176', 1799059238558089, 'run.taken', 1, NULL, 'b4a9a31d4fd8d57c', NULL, 'b4a9a31d4fd8d57c', 'trimmed', '482ce6c4737bd04089ee2be8f10da208ce927b92e58debef653cd92520f8833f', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:08.557834Z","at":"2027-01-04T10:40:38.557834Z"}', 'ea864db4ce1f5369869f58b601932a5a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (75, '', '@thread/trimmed', 2, 'evt_99463b5709c7941ef6b88376', 1799059238558051, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'trimmed', '662bb6d97c9a0fd7b6467436d9ae88992c3fa19677dfbe287465c7b513d8163a', '{"thread_id":"trimmed","run_id":"b4a9a31d4fd8d57c"}', '2ca3dbeb1389c0e880e4c34e7da92487', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (76, '', '@run/b4a9a31d4fd8d57c', 3, 'evt_c62f5afdcd4930a396538669', 1799059238559681, 'run.context_trimmed', 1, NULL, 'b4a9a31d4fd8d57c', NULL, 'b4a9a31d4fd8d57c', 'trimmed', 'aaae4f0da8cde3f87efae4ae44d9c94d3f5851e5088906c8ef92b3b1955ab0f5', '{"dropped":1,"summary":"Earlier.","cut":{"runs_back":1,"dropped":1,"earlier_turns":1}}', '7f905268470f4b619175315e1e2ef8c7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (77, '', '@run/b4a9a31d4fd8d57c', 4, 'evt_1bfafc0d5837c737982d7e65', 1799059238559681, 'run.setup_changed', 1, NULL, 'b4a9a31d4fd8d57c', NULL, 'b4a9a31d4fd8d57c', 'trimmed', '518567f64fe6f3324ee404897958bebf5d70c434870a06cb4aad3da0a377c9f2', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '3aad76e644b929df7a1143c40f2a9574', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (78, '', '@run/b4a9a31d4fd8d57c', 5, 'evt_efa963819a41d2b30b7e4f1c', 1799059238559681, 'model.requested', 1, NULL, 'b4a9a31d4fd8d57c', NULL, 'b4a9a31d4fd8d57c', 'trimmed', '5ebb226aef488bc3e19d3101cb66488e116d10a3478e425e4ccf923a6e2f0909', '{"model_call_id":"m1","forecast":{"input_tokens":57,"price":{"input":"0","output":"0"}}}', 'ae8dd5455e12df872b35f6209cf2496d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (79, '', '@run/b4a9a31d4fd8d57c', 6, 'evt_90a2d3b6f1ed04433e7f89a6', 1799059238561973, 'model.text', 1, NULL, 'b4a9a31d4fd8d57c', NULL, 'b4a9a31d4fd8d57c', 'trimmed', 'b401e0467a4ca29c2ea8215831c864a88b4041ef5fd15cc1ced0920ec25a9390', '{"model_call_id":"m1","text":"I have read 3."}', '4c9aa9684454e00351ae78dccf1a15af', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (80, '', '@run/b4a9a31d4fd8d57c', 7, 'evt_615bf65188887c03b695fa5e', 1799059238561973, 'model.replied', 1, NULL, 'b4a9a31d4fd8d57c', NULL, 'b4a9a31d4fd8d57c', 'trimmed', 'a8b45aa689fd4a83d85eec84ede844269cbd3b0b4305a8cf2339d87bd560c6c1', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 3."}]},"usage":{"input_tokens":6,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', 'd89cdb4809db6d2a8fbf160dc2836428', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (82, '', '@run/ceaf58831b251c16', 1, 'evt_bee6b4ae6c812b249c505f66', 1799059238567271, 'run.started', 1, NULL, 'ceaf58831b251c16', NULL, 'ceaf58831b251c16', 'trimmed', 'd12ec970a6be86d7c5b94dd360b44606b7de66c0dd77760b1ff532a4e1d5c30a', '{"run_id":"ceaf58831b251c16","agent":"chat","input":"c","at":"2027-01-04T10:40:38.566962Z","root_id":"ceaf58831b251c16","thread_id":"trimmed","follows":"b4a9a31d4fd8d57c","access":{}}', 'd3116418033cf95c2d6f2067eb3624b9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (83, '', '@run/ceaf58831b251c16', 2, 'evt_00ac15a90953ca7aea6d7d3e', 1799059238567271, 'run.taken', 1, NULL, 'ceaf58831b251c16', NULL, 'ceaf58831b251c16', 'trimmed', '60ffc4fd25cea33f3433de817176037e3709682af9fc5a585f0169217f995737', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:08.566962Z","at":"2027-01-04T10:40:38.566962Z"}', '04372891ee00e01fa9ce00b5a1c4be47', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (84, '', '@thread/trimmed', 3, 'evt_c4de11f843fce3525c0f30bd', 1799059238567230, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'trimmed', '5585343f0c9eb279d679327f3e1ce26374779d59d097a205b36f5bc8f404d735', '{"thread_id":"trimmed","run_id":"ceaf58831b251c16"}', '7e5d4e8f3bfca0aa9baf10a58b362495', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (85, '', '@run/ceaf58831b251c16', 3, 'evt_70f2c494fd27c1552be37c96', 1799059238568791, 'run.context_trimmed', 1, NULL, 'ceaf58831b251c16', NULL, 'ceaf58831b251c16', 'trimmed', 'bc771ba667a83ea5f725b7b74c63f8f135a9cda4a5b2d13cd15dd80f85af19ec', '{"dropped":3,"summary":"Earlier.","cut":{"runs_back":1,"dropped":1,"earlier_turns":2}}', 'd513aecd6dfd348c37e0f03bf5008a43', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (86, '', '@run/ceaf58831b251c16', 4, 'evt_a2dd762a774869e8a48f5581', 1799059238568791, 'run.setup_changed', 1, NULL, 'ceaf58831b251c16', NULL, 'ceaf58831b251c16', 'trimmed', '9627408b79d17c777d2191a44068e37cd9bcfe6c5f027657190fcff3399f0f19', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '22f42234cc7ec3d2282d2bdd4d033037', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (87, '', '@run/ceaf58831b251c16', 5, 'evt_8d701281a0c431f6ed25221b', 1799059238568791, 'model.requested', 1, NULL, 'ceaf58831b251c16', NULL, 'ceaf58831b251c16', 'trimmed', '729d57e768a9b55c46bffcbcde94c268e33490d5caf31f1f442b2b38b4e40f3b', '{"model_call_id":"m1","forecast":{"input_tokens":57,"price":{"input":"0","output":"0"}}}', '78202cdcd6e7458d04f5c8b71ac98035', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (88, '', '@run/ceaf58831b251c16', 6, 'evt_354b85de86fee42a2a79554d', 1799059238570378, 'model.text', 1, NULL, 'ceaf58831b251c16', NULL, 'ceaf58831b251c16', 'trimmed', '07846bb197e5d17d24d1572fb31da84d523e48eba56e3f287feb75290f737dd0', '{"model_call_id":"m1","text":"I have read 3."}', 'dbe3b99563d3113d1f5e2265c40a3544', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (89, '', '@run/ceaf58831b251c16', 7, 'evt_c08858a185d9cd6c1ac51753', 1799059238570378, 'model.replied', 1, NULL, 'ceaf58831b251c16', NULL, 'ceaf58831b251c16', 'trimmed', '589b8a63dc9672d29dd5e4e865021812d9e84d8789a108d49a80b03ad9a0ab50', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 3."}]},"usage":{"input_tokens":6,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', 'aec50061be3730a2831d61cc3a5c34fb', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (90, '', '@run/ceaf58831b251c16', 8, 'evt_0936d462c3d23a2f1dce7823', 1799059238570378, 'run.completed', 1, NULL, 'ceaf58831b251c16', NULL, 'ceaf58831b251c16', 'trimmed', 'e863c6b71f428803f9dc8a55df4b08c739ba067d1f069cd5f15c873a37766352', '{"output":"I have read 3.","at":"2027-01-04T10:40:38.568855Z"}', '32bd1485e02ccb2581bfd7aaf82cba2e', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (91, '', '@run/retried', 1, 'evt_cbbd6c635bcb04a8a9ecba08', 1799059238572663, 'run.started', 1, NULL, 'retried', NULL, 'retried', NULL, '811d2bea592aace43711e02ec3df51353ee82542e540b6c91056c8de16154b2e', '{"run_id":"retried","agent":"down","input":"Go.","at":"2027-01-04T10:40:38.572454Z","root_id":"retried","access":{}}', 'ceb4339383d13c84e8b4e359377bf51a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (92, '', '@run/retried', 2, 'evt_889f25f912e3c1908f1555d3', 1799059238572663, 'run.taken', 1, NULL, 'retried', NULL, 'retried', NULL, '6ca7c3e99d4c26b440339751ba4195d0e924b32a72b5ecf40652ee5bff502a22', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:08.572454Z","at":"2027-01-04T10:40:38.572454Z"}', '27eac593fd0df36c8d68976d96157b18', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (93, '', '@run/retried', 3, 'evt_c24e72a555d57d64971e0147', 1799059238574119, 'run.setup_changed', 1, NULL, 'retried', NULL, 'retried', NULL, 'c17999bc408dba45024b7f6e4413518c05e9ffe8969a71cc24c136fa6cadfbdd', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '77555f9eb97cbca63309e94ab055f7f5', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (94, '', '@run/retried', 4, 'evt_db7f6b50d630504d173706d9', 1799059238574119, 'model.requested', 1, NULL, 'retried', NULL, 'retried', NULL, 'ba5017a62e0fb749ee067cf8c95b28cbecb29ef6a25378d26f309855c7236275', '{"model_call_id":"m1","forecast":{"input_tokens":24,"price":{"input":"0","output":"0"}}}', '8896d24ad9a861aaaa4c4b36aa77fce2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (95, '', '@run/retried', 5, 'evt_d50057559a2ea82a3eeb3d0d', 1799059238575688, 'model.failed', 1, NULL, 'retried', NULL, 'retried', NULL, 'a2af15b429a99eca425826eea83c23ca3ffba314d5b11972587fa4d1fab03b8f', '{"model_call_id":"m1","error":{"kind":"provider_error","message":"Down.","status":503},"partial":{"type":"reply"},"usage":{},"model":"scripted:script"}', '9dc1f168d8b22f0200d19fc60c57e550', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (96, '', '@run/retried', 6, 'evt_8e6ff094a6e5a5950e55b7fe', 1799059238575688, 'run.failed', 1, NULL, 'retried', NULL, 'retried', NULL, '221a59df750f3777a33a815c69e0ee9154f076252fa28fa81f33272f3f3dda39', '{"error":{"kind":"provider_error","message":"Down.","status":503},"at":"2027-01-04T10:40:38.574188Z"}', 'e5903266a1ed11a7f9cfce3c24f73393', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (97, '', '@run/b0eb8707dfa37477', 1, 'evt_332687fad1e1280a3ee3b0c3', 1799059238584371, 'run.started', 1, NULL, 'b0eb8707dfa37477', NULL, 'b0eb8707dfa37477', NULL, 'a24ab63369c20b0a051ed735c9faf1ff3c4b5f8931c06f808d44aa6aab8179bb', '{"run_id":"b0eb8707dfa37477","agent":"chat","input":"And then?","at":"2027-01-04T10:40:38.584189Z","root_id":"b0eb8707dfa37477","follows":"retried","access":{}}', 'd5fe4301a2339ea37efeadb3fafe75b7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (98, '', '@run/retried', 7, 'evt_e7001ed1a309ade0b8c9f645', 1799059238584332, 'run.followed', 1, NULL, 'retried', NULL, 'retried', NULL, 'd8f989adc23d55822ec9c88ab207c930ac04fd39008b44975636dcd5bbcf421e', '{"run_id":"b0eb8707dfa37477"}', '1cb0f9bf1470f9570962260f8f69ca13', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (99, '', '@run/retried', 8, 'evt_7fba409ee6d5a98cca7c3588', 1799059238591408, 'run.retried', 1, NULL, 'retried', NULL, 'retried', NULL, '8f33d6e084dec7a513846207194829bb36fa14bfc4d399749e2608e9b4e7194b', '{"at":"2027-01-04T10:40:38.591278Z"}', '0344d21e4a8ab00100d7d086fb648eba', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (100, '', '@board/large', 1, 'evt_ec1d01e82f8679922fd0293e', 1799059238593814, 'board.opened', 1, NULL, NULL, NULL, NULL, 'large', 'b47d7ef3178115566edd8b1b639c2239464f313ce7447570a957dcb3a38fe4b4', '{"at":"2027-01-04T10:40:38.593377Z","by":null,"thread_id":"large","root_id":null}', '6baa27ac0919b73d0ded6b51a1533b0c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (101, '', '@board/large', 2, 'evt_b264786c80ae338a2ca3c973', 1799059238593814, 'board.card_added', 1, NULL, NULL, NULL, NULL, 'large', '5f6ded13d8ae3e24cf038dfdcb2503600c65cdda11e47186c4387296efb8d9fb', '{"at":"2027-01-04T10:40:38.593377Z","by":null,"card_id":"task-1","changes":{"title":"Read the notes","notes":"They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long."}}', '07e700a061d8c4af8eb43a710b4b8c0c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (124, '', '@budget/empty', 2, 'evt_1c065dcefa5f48cc339b67be', 1799059238662065, 'budget.blocked', 1, NULL, NULL, NULL, NULL, NULL, '0e78a4951062dd2e530eac792c7d310807a8b5cff089e7403f616ba850374174', '{"at":"2027-01-04T10:40:38.661566Z","block":{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"},"hold_id":"broke/m1","run_id":"broke"}', '7649df2d7e59ac6ab1362056690b4ec7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (102, '', '@board/large', 3, 'evt_bd91991083cc3dd3d56855cf', 1799059238593814, 'board.saved', 1, NULL, NULL, NULL, NULL, 'large', 'ca81032aeb72fa23dba5e218b1775da9c582a8304b8c67cfc28d0a3ce013e01f', '{"version":3,"board":{"thread_id":"large","updated_at":"2027-01-04T10:40:38.593377Z","cards":{"task-1":{"id":"task-1","title":"Read the notes","notes":"They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long.","updatedAt":"2027-01-04T10:40:38.593377Z"}},"last_card":1}}', '4b3d217e2cd2e881d31cfbcdb6a5218a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (103, '', '@board/large', 4, 'evt_e13a7821d38e7670253eb01a', 1799059238598192, 'board.card_added', 1, NULL, NULL, NULL, NULL, 'large', '2f5ec5a9a331d466b0dcad359f2eaaf6c9fd22a4f6959fa077c587c02b369104', '{"at":"2027-01-04T10:40:38.597818Z","by":null,"card_id":"task-2","changes":{"title":"Sum them up"}}', '335da23277f37ad6daa6d4edf8ef0f52', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (104, '', '@queue/mail', 1, 'evt_41d3776494b07eddd4350fa1', 1799059238600381, 'queue.set', 1, NULL, NULL, NULL, NULL, NULL, '13371db51de6c59947ca8d649111bb61a9d0060d78af1bf02a59963e1419e52a', '{"at":"2027-01-04T10:40:38.600243Z","name":"mail","concurrency":2,"starts":10,"per":60.0}', 'ecc1e3eae1d0100eb024f9c23c663e6f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (105, '', '@task/task_6da8451e8617ff334c554aa4', 1, 'evt_83cbc36d5c60566d4673f962', 1799059238601804, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, '6854e5834cb83cdad5a4ac0120b1e7ad8bd7f84322da0797c0db74d2b19ba119', '{"at":"2027-01-04T10:40:38.601466Z","task_id":"task_6da8451e8617ff334c554aa4","kind":"mail","attempts":1,"backoff":1.0,"takeovers":5,"priority":5}', '2c11b4924e0772bac71aa1b8b29cbcfc', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (106, '', '@task/task_7933a08a6a5548d5eca10a4c', 1, 'evt_8b446494c25d459c36adb78b', 1799059238601756, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, 'da1032117d41e86e4a8b8e828eae7b94dbbbfc74d22f110e4bfbae1c675ed3b9', '{"at":"2027-01-04T10:40:38.601465Z","task_id":"task_7933a08a6a5548d5eca10a4c","kind":"mail","attempts":1,"backoff":1.0,"takeovers":5,"priority":5}', '82a1ab01067c462d7726eb165e9eb24f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (107, '', '@queue/mail', 2, 'evt_2dc25cbe5b87fbdf2433948f', 1799059238614363, 'queue.started', 1, NULL, NULL, NULL, NULL, NULL, '706f1436efd265b10d925a6af335efaf5bcb2a85d24073d99644eeacfcfe06db', '{"at":"2027-01-04T10:40:38.605887Z","kind":"task","count":1}', '31bd4035c1ba41dd0c909537905f7c32', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (108, '', '@task/task_7933a08a6a5548d5eca10a4c', 2, 'evt_1ae342fec99cad496b3394ac', 1799059238614431, 'task.claimed', 1, NULL, NULL, NULL, NULL, NULL, '82f7a373de01dd689597459ef7f324b62f1dd923d05a09c366916d5126affa91', '{"at":"2027-01-04T10:40:38.605518Z","worker":"w1","number":1,"until":"2027-01-04T10:41:08.605518Z"}', 'd8b604d0c1a8c6904f8063bedddf2eda', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (109, '', '@task/task_7933a08a6a5548d5eca10a4c', 3, 'evt_c8b86ae9a38c1f37a1f51d50', 1799059238617205, 'task.completed', 1, NULL, NULL, NULL, NULL, NULL, '9372d13baf06212f611183953512e960cb8a85f792b73044f493460029b891bc', '{"at":"2027-01-04T10:40:38.617033Z"}', '997eca15c24e4b8eff23c2607a3a32e2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (110, '', '@schedule/nightly', 1, 'evt_4361c5476ebeaea09017a636', 1799059238621214, 'schedule.set', 1, NULL, NULL, NULL, NULL, NULL, '5a2a9b59866c22ef9d5f6fe653fb2a54caf7939855b428ae0264b11547b00bbd', '{"at":"2027-01-04T10:40:38.620877Z","name":"nightly","cron":"0 3 * * *","zone":"Europe/Berlin","next_at":"2027-01-05T02:00:00Z","task":"mail","input":{}}', '611a15f7a39a4c009da148b06180db32', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (111, '', '@schedule/nightly', 2, 'evt_98bd07c1c838f8b0d0188b3c', 1799059238623139, 'schedule.paused', 1, NULL, NULL, NULL, NULL, NULL, '8f78f7f87ab80eb6ec95719047b7b399a3ea235323b522cfd8d5a81c2a5c87ee', '{"at":"2027-01-04T10:40:38.623009Z"}', '68fc0608828f5cc2d39be97027460b48', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (112, '', '@run/signalled', 1, 'evt_d008898b14a9377097362b0b', 1799059238625030, 'run.started', 1, NULL, 'signalled', NULL, 'signalled', NULL, '3c04ba4854c04237bb9ac6413e9785c12d9bb62abad1f9e9b113de674aa73bfc', '{"run_id":"signalled","agent":"order","input":{},"at":"2027-01-04T10:40:38.624834Z","root_id":"signalled","access":{}}', 'fc42cdac7659db98b582b275578607bf', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (113, '', '@run/signalled', 2, 'once_8d2de76e3574fb1ee9be670595f72a6d', 1799059238629441, 'run.signal_sent', 1, NULL, 'signalled', NULL, 'signalled', NULL, 'c3d0681d88bd714feb53c5dbe28302b2196f950336689f33711cc691207b634e', '{"name":"paid","number":1,"at":"2027-01-04T10:40:38.629254Z","value":{"cents":3450},"id":"evt_81"}', '3ecc01f704e5a742205403c6771c7907', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (114, '', '@run/signalled', 3, 'evt_fdafb5e5db89e69a9f4fcef1', 1799059238640761, 'run.taken', 1, NULL, 'signalled', NULL, 'signalled', NULL, '54d321fd2769983f777f64e5ce0431917399afa7c2261423c5016d2adb239fa0', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:08.640534Z","at":"2027-01-04T10:40:38.640534Z"}', 'cc8e7161d5bc5e1fd2b54a31b0c687d7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (115, '', '@run/signalled', 4, 'evt_af0f7ea655a5741e8bd0ceb5', 1799059238644580, 'graph.shape_changed', 1, NULL, 'signalled', NULL, 'signalled', NULL, 'e9406c1c737b67b0bdced1f35455cc23adb868b25809be2b15a9d7eac2399d69', '{"shape":{"nodes":["collect"],"edges":[{"source":"__start__","target":"collect"}]}}', '78a1f8cf068b2b8759f42997584919ab', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (116, '', '@run/signalled', 5, 'evt_6faa651cb12cdd608b71ad43', 1799059238644580, 'graph.stepped', 1, NULL, 'signalled', NULL, 'signalled', NULL, 'd4db030638fe3db1984c1cfffd1fd01b9c4a63cab6d2630c2e1aec2ceb53f697', '{"step":0,"next":["collect"]}', '178e31b5d9e72cc411c28a0e77689fd9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (117, '', '@run/signalled', 6, 'evt_24279266b43639672e5ad4d1', 1799059238646712, 'run.input_requested', 1, NULL, 'signalled', NULL, 'signalled', NULL, '73fcee006ef094549f8cd66391cfd0f839d4f2e3dd91d240a0a495d2f0f5e5f9', '{"pending":{"id":"s1-collect:receive1-paid","kind":"signal","reason":"It waits for the signal ''paid''.","call_id":"s1-collect","asked_at":"2027-01-04T10:40:38.646377Z","signal":"paid"}}', 'a8149e05923d513c991d65e32c29d7ef', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (118, '', '@run/signalled', 7, 'evt_9aa50a726a8a1bed688daa81', 1799059238646712, 'run.wait_ended', 1, NULL, 'signalled', NULL, 'signalled', NULL, 'd2aae488b59c28db2618899910045a5e7ef54181e04a6dd4dd3bfbc7b9028c82', '{"pending_id":"s1-collect:receive1-paid","at":"2027-01-04T10:40:38.644119Z","signal":1}', '37f166a8614378e176d3fc38ae1a82d0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (119, '', '@run/signalled', 8, 'evt_9c1ec274d55720b2b1ba7161', 1799059238649212, 'run.input_requested', 1, NULL, 'signalled', NULL, 'signalled', NULL, '5e1a90ce22cd99b5d68afeea592fe71916439167b142c23dba64f2ba51b7f75b', '{"pending":{"id":"s1-collect:receive1-delivered","kind":"signal","reason":"It waits for the signal ''delivered''.","call_id":"s1-collect","asked_at":"2027-01-04T10:40:38.648379Z","signal":"delivered"}}', '6c85a5b16f6244e3f55e40a4d0662e25', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (120, '', '@run/signalled', 9, 'evt_f6447ef68cae60f3fab76e7b', 1799059238655718, 'run.paused', 1, NULL, 'signalled', NULL, 'signalled', NULL, 'a948625ae24ac813d608889943db7145ea2f25ee033e4d6bdabed55ca8b575b8', '{"at":"2027-01-04T10:40:38.653081Z"}', '727fa575e4e442cf0b2f0f4c8f7cb693', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (121, '', '@budget/empty', 1, 'evt_e0ecf6bafb138fac4e32ee4d', 1799059238657798, 'budget.opened', 1, NULL, NULL, NULL, NULL, NULL, '3d00ed945968f09089ac7daf4f55fb6f97e765c5cfa0f98b042d6ebe8eba44e7', '{"at":"2027-01-04T10:40:38.657532Z","account":"empty","budget":{"calls":0,"on_exhausted":"pause"}}', '3b31043ffde4b6dc4498d83d0e53c60b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (122, '', '@run/broke', 1, 'evt_5b4486fcc8b19d8ae84991cb', 1799059238660184, 'run.started', 1, NULL, 'broke', NULL, 'broke', NULL, '1c03347a0acb00e2e23c2455d32aad19a422838eac61baca196188a3c2fb76c5', '{"run_id":"broke","agent":"priced","input":"Go.","at":"2027-01-04T10:40:38.659774Z","root_id":"broke","access":{},"accounts":["empty"]}', '1bda2ace16922e61172f5a1e10888d4d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (123, '', '@run/broke', 2, 'evt_ef7de012eef75d47c99bd177', 1799059238660184, 'run.taken', 1, NULL, 'broke', NULL, 'broke', NULL, '3447ac6c13f325815d9f42dcfca047f1544721442d07fe3c667feea8b900720f', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:08.659774Z","at":"2027-01-04T10:40:38.659774Z"}', '988263af722aa4d04cd0fcfed4938411', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (125, '', '@budget/empty', 3, 'evt_55457a0ecebbcaedf293d9cc', 1799059238666679, 'budget.awaited', 1, NULL, NULL, NULL, NULL, NULL, '6e22b926ad8c19f17193c72677b9f02ad0a2fd5b12b6b54d920a84b008625de8', '{"at":"2027-01-04T10:40:38.666423Z","blocks":[{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}]}', 'ebf6824a09bc8a8db8092113ee844354', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (126, '', '@run/broke', 3, 'evt_cc6d27ecf007a3622bb61306', 1799059238664146, 'run.input_requested', 1, NULL, 'broke', NULL, 'broke', NULL, 'fd6cc451a57fccb36a1b624974d5fe5bd1cfaf607d2e423cc12b3063e9392e5e', '{"pending":{"id":"budget","kind":"budget","reason":"The budget ''empty'' has 0 calls left, and this needs 1. Raise the limit with journal.budgets.update or `eventstore budget set`.","watch":{"stream":"@budget/empty","version":2,"wakes_on":"change","block":{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}},"asked_at":"2027-01-04T10:40:38.661694Z"}}', '583a3844fdc019fae017c2022376d1fc', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (127, '', '@run/broke', 4, 'evt_2ec640d4cc870411e8ffefbe', 1799059238664146, 'run.paused', 1, NULL, 'broke', NULL, 'broke', NULL, '79327d8e969d1cc19912d37d951c711912b9211dfd78a15b66eea28bf7285e73', '{"at":"2027-01-04T10:40:38.661828Z"}', '195345378cafbd892cac1bbdd3d4b3fc', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (128, '', '@run/packing', 1, 'evt_8fce47a13b9bf26d6a246fb1', 1799059238671010, 'run.started', 1, NULL, 'packing', NULL, 'packing', NULL, 'a70df00dfbcc6025d461d950f26d907322621d15c050e43468ca9106e3fe53a1', '{"run_id":"packing","agent":"pack","input":[7],"at":"2027-01-04T10:40:38.670760Z","root_id":"packing","access":{}}', '81d06fe15d75852b1e9a0947f8a658bd', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (129, '', '@run/packing', 2, 'evt_42da5a4b99a4971350eea9b5', 1799059238684635, 'run.taken', 1, NULL, 'packing', NULL, 'packing', NULL, 'd01dfd9d914543a558d1849cfc3a42eb527b6b4ff4137e1a250cc6ee429f66c5', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:08.682394Z","at":"2027-01-04T10:40:38.682394Z"}', 'f83b622b4ea812c188268462e3e15b88', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (130, '', '@run/packing', 3, 'evt_1845a0625d893776aa13b591', 1799059238690007, 'graph.shape_changed', 1, NULL, 'packing', NULL, 'packing', NULL, '4e1c79483db1ec760d058d27be9ebfc7f7c1c628756171d9dc3af4ec22e10b28', '{"shape":{"nodes":["work"],"edges":[{"source":"__start__","target":"work","kind":"conditional"},{"source":"work","target":"__end__"}]}}', 'd548fc97773849741e3d2e1b742c0133', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (131, '', '@run/packing', 4, 'evt_9bd79cb894a93be21a4bf2c6', 1799059238690007, 'graph.stepped', 1, NULL, 'packing', NULL, 'packing', NULL, '37b1413a324bd0944257213844a28ee4fee19a03a82b6591b54408cb70223a5d', '{"step":0,"next":[{"node":"work","item":7}]}', 'e58208a5af0dd60b6ac930cd546b0ea7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (132, '', '@task/packing.s1.1-work.task1', 1, 'evt_714ca938d7db1a3756a44f65', 1799059238697161, 'task.spawned', 1, NULL, NULL, 'packing', 'packing', NULL, 'eb67e560db47ddcdd2e7ba04a620747a75ac1072284a0a0f717c5d41c848f821', '{"at":"2027-01-04T10:40:38.696765Z","task_id":"packing.s1.1-work.task1","kind":"parcel","attempts":1,"backoff":1.0,"takeovers":5,"input":7,"parent_id":"packing","root_id":"packing","caller":"node"}', '98c791ce2d29dc0b6942358b1519a884', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (133, '', '@run/packing', 5, 'evt_04077a31d2774f1cccca3c34', 1799059239781082, 'run.input_requested', 1, NULL, 'packing', NULL, 'packing', NULL, '8aea84ed997449fdb192b23d155af4e2a8650fb5afdab829a39d8f49ea00aff8', '{"pending":{"id":"s1.1-work.task1","kind":"task","reason":"It waits for the task ''packing.s1.1-work.task1''.","call_id":"s1.1-work","watch":{"stream":"@task/packing.s1.1-work.task1","version":1,"wakes_on":"end","parked":true},"asked_at":"2027-01-04T10:40:39.777595Z"}}', 'bba6104a671c3f943026168cf52a8e82', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (134, '', '@run/packing', 6, 'evt_8c496badd39390afdc6137f2', 1799059239781082, 'run.paused', 1, NULL, 'packing', NULL, 'packing', NULL, 'd9a50d035e43de22dd58af7adac604fa4680ef4d59034204919d4f5f1b66e16f', '{"at":"2027-01-04T10:40:39.778003Z"}', '2efdae56a9ef18b95c181bf45af9c506', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (135, '', '@task/packing.s1.1-work.task1', 2, 'evt_db2b094611d8dacf550b06b1', 1799059239781938, 'task.awaited', 1, NULL, NULL, 'packing', 'packing', NULL, '24f55b3557e49f39f79a313cc1d98919e33795deab7a7e46fcea136c413b9556', '{"at":"2027-01-04T10:40:39.781758Z"}', 'b1295f823aeea1ddfb030bb5306333d8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (136, '', '@task/early', 1, 'evt_fa78c62639f7e8d1321f1854', 1799059239786854, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, 'c4712a9bd05eb93cae06ae97a07378a3d0b18f636dc5c2e7205ebb3a71ab0763', '{"at":"2027-01-04T10:40:39.786669Z","task_id":"early","kind":"ask","attempts":1,"backoff":1.0,"takeovers":5}', '021d5d4862734a0919c34917e33efdcc', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (137, '', '@task/early', 2, 'evt_5feadbe37eaba3d7ab14c5b1', 1799059239789311, 'task.answer_kept', 1, NULL, NULL, NULL, NULL, NULL, '8827592bd595b030050805074a991d00dc8bcdfd69b6515cfb34fc85ffe5bab2', '{"at":"2027-01-04T10:40:39.789138Z","answer":"Yes."}', '4eefdf1703ddf84098f056b127901375', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (138, '', '@task/early', 3, 'evt_9ee41ae2a01650fb9ccda35c', 1799059239794364, 'task.claimed', 1, NULL, NULL, NULL, NULL, NULL, '3044ffeb4a24aeee9612a4ae440b12dc2b1b09dc9366bdf4b92b2bbf4619f36e', '{"at":"2027-01-04T10:40:39.794174Z","worker":"w1","number":1,"until":"2027-01-04T10:41:09.794174Z"}', '1cb51ac4cf0b6d4781b87a02495b4dc9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (139, '', '@task/early', 4, 'evt_c3692da190f8f2d1f139aabe', 1799059239796619, 'task.suspended', 1, NULL, NULL, NULL, NULL, NULL, 'c6ee98d86cf534911019baef8064fe5e149c7a8548c0ea437aaab0a61a6abcbe', '{"at":"2027-01-04T10:40:39.796430Z","reason":"May I?"}', '2157a2261f72bc3e3be6f5ecb2e853a6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (140, '', '@task/early', 5, 'evt_b3157e8699d267bef2d9c0d1', 1799059239796619, 'task.woken', 1, NULL, NULL, NULL, NULL, NULL, '876baa56d82a194aad84daf5fd819a82766e0ab85f9052adace459c86e1d7630', '{"at":"2027-01-04T10:40:39.796430Z"}', '7cb11d0ede5cd7d100982aca9600ea7d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (141, '', '@run/28c0212cae496777', 1, 'evt_c56ee5be1d1c4967bbe8dd94', 1799059239809998, 'run.started', 1, NULL, '28c0212cae496777', NULL, '28c0212cae496777', 'graph', '348d7770f973cc91ab76acee20c981e88d728869d9ec6ea981aa1039fb61ea62', '{"run_id":"28c0212cae496777","agent":"graph","input":"Refund order 7.","at":"2027-01-04T10:40:39.808860Z","root_id":"28c0212cae496777","thread_id":"graph","labels":{"framework":"langgraph","driven_by":"framework"},"access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"langgraph"}', '9afbb375842937be1c5762ac74421912', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (142, '', '@run/28c0212cae496777', 2, 'evt_912a704375ad8a6a9b53c3c7', 1799059239809998, 'run.taken', 1, NULL, '28c0212cae496777', NULL, '28c0212cae496777', 'graph', 'fac48705f1f6fad60d73140bcdddcda9c76ac0785390c46300485c28707f4ef0', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:39.809667Z","at":"2027-01-04T10:40:39.809667Z"}', '4ed33bb3a5ae52805e7c306c065df7ce', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (143, '', '@run/28c0212cae496777', 3, 'evt_2eb65dacd9bb734926e445f6', 1799059239809998, 'run.values_kept', 1, NULL, '28c0212cae496777', NULL, '28c0212cae496777', 'graph', '1c26ebc9755b91bcfdff1ecc27743a1cd38e90241498265a7c75fd3080752cd8', '{"call_id":"input","items":{"prompts":[{"input":{"messages":[{"$":"tuple","of":["user","Refund order 7."]}]},"metadata":{"thread_id":"graph"},"configurable":{"thread_id":"graph"},"at":{"$":"scalar","class":"datetime:datetime","of":"2027-01-04T10:40:39.803971Z"},"has_checkpointer":true,"is_sync":true}]}}', 'dad9b8319ecea2c61d80823b1db9e06c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (144, '', '@thread/graph', 1, 'evt_bfed28f77b0459a848fe650e', 1799059239809912, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'graph', '5f71492d000bf72d553ea7a06c2141d685b394fef819ecf6ccd0762c792fb43d', '{"thread_id":"graph","run_id":"28c0212cae496777"}', '25367d221af47e8b75ec212b44ec5a29', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (145, '', '@shelf/langgraph/graph', 1, 'evt_37bdc6bd3ae797b2566780fe', 1799059239815928, 'shelf.opened', 1, NULL, NULL, NULL, NULL, 'graph', '112f7874a98e0ee52f63facbb977e5e35132fd0c8b941992a02a546f56f3fd1d', '{"framework":"langgraph","thread_id":"graph"}', 'cf0750d00bf9494c87c780d846fe627c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (146, '', '@shelf/langgraph/graph', 2, 'evt_66727e9e85dac5d5bf91eba9', 1799059239815928, 'shelf.subject_added', 1, NULL, NULL, NULL, NULL, 'graph', 'ede485170baecf47d5f1aef2c0f006687032c8e9d0a581952a42cc0d587f29ff', '{"subject":"c-12"}', 'c55133b5a2f4b1361541c216f89f7fe0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (147, '', '@shelf/langgraph/graph', 3, 'evt_9f7a06233e734080a2f0badc', 1799059239815928, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '3a44f8f9bb6c52a99ad1c9f8ee9fcdd26e84b1c3fcaa7725a68bfbc666fc1431', '{"items":{"prompts":[{"value":{"__start__":{"messages":[{"$object":5,"$of":["langchain_core.messages.human","HumanMessage",{"content":"Refund order 7.","additional_kwargs":{},"response_metadata":{},"type":"human","name":null,"id":"8d8f1253-b8c3-4a2e-b595-8f308984da76"},"model_validate_json"]}]}}},{"checkpoint":["","1f2082b4-8b20-61bc-bfff-a1f9f1e4cbad"],"parent_id":null,"body":"{\"v\": 4, \"ts\": \"2027-01-04T10:40:39.814791+00:00\", \"id\": \"1f2082b4-8b20-61bc-bfff-a1f9f1e4cbad\", \"channel_values\": {}, \"channel_versions\": {\"__start__\": 1}, \"versions_seen\": {\"__input__\": {}}, \"updated_channels\": [\"__start__\"]}","metadata":{"source":"input","step":-1,"parents":{}},"channels":{"__start__":0}}]}}', '6e93023543280eb93de09bbe708007f1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (148, '', '@shelf/langgraph/graph', 4, 'evt_b4a95646d668279e0ae86491', 1799059239818300, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '1b841d255da714ed6a2f16e426e45e1a6b745b9ff77e40d261ecc9f80f97acc2', '{"items":{"prompts":[{"value":{"messages":{"$object":5,"$of":["langchain_core.messages.human","HumanMessage",{"content":"Refund order 7.","additional_kwargs":{},"response_metadata":{},"type":"human","name":null,"id":"8d8f1253-b8c3-4a2e-b595-8f308984da76"},"model_validate_json"]}}},{"list":[null,0,[2]]},{"write":["b95de71b-f61d-a649-39e2-7764e54465f6",0,"~__pregel_pull, __start__","messages",3],"of":["","1f2082b4-8b20-61bc-bfff-a1f9f1e4cbad"]},{"value":{"branch:to:think":{"$format":"null","$data":"$bytes "}}},{"write":["b95de71b-f61d-a649-39e2-7764e54465f6",1,"~__pregel_pull, __start__","branch:to:think",5],"of":["","1f2082b4-8b20-61bc-bfff-a1f9f1e4cbad"]}]}}', '9c08d24aba5900a554ea478091ded0cf', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (149, '', '@shelf/langgraph/graph', 5, 'evt_71a934b14c4b98febc00e263', 1799059239826665, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', 'dda370abb1ba8c19a4748299f25e6914f00e7adc3b5a8df44b32aed0ba35f813', '{"items":{"prompts":[{"list":[null,0,[2]]},{"checkpoint":["","1f2082b4-8b3b-6ffc-8000-158859180f7d"],"parent_id":"1f2082b4-8b20-61bc-bfff-a1f9f1e4cbad","body":"{\"v\": 4, \"ts\": \"2027-01-04T10:40:39.826209+00:00\", \"id\": \"1f2082b4-8b3b-6ffc-8000-158859180f7d\", \"channel_values\": {}, \"channel_versions\": {\"__start__\": 2, \"messages\": 2, \"branch:to:think\": 2}, \"versions_seen\": {\"__input__\": {}, \"__start__\": {\"__start__\": 1}}, \"updated_channels\": [\"branch:to:think\", \"messages\"]}","metadata":{"source":"loop","step":0,"parents":{}},"channels":{"messages":7,"branch:to:think":5}}]}}', '8bbb90d783f104361ceb33121fc65ae2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (150, '', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 1, 'evt_7283d0ca0729c28d93814194', 1799059239832133, 'shelf.subject_added', 1, NULL, NULL, NULL, NULL, NULL, 'f00b07102d49139d47fe03f6afc4d9cfcbdc74755d4e924f7bef6438ddbf4ab6', '{"subject":"c-12"}', '3ce117051b71ca3270bf5fa2427cd110', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (151, '', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 2, 'evt_aae42091f6ac6f6e5419c257', 1799059239832133, 'memory_item.put', 1, NULL, NULL, NULL, NULL, NULL, '4316df3f5222d320c6556b98c8b3af317bb978f04608b97e296d93170f268b8d', '{"items":{"prompts":[{"namespace":["users","c-12"],"value":{"drink":{"text":"Green tea"}}}]},"prefixes":["4f53cda18c2baa0c0354bb5f9a3ecbe5","ea4454264e268c19f19cc7845925b51e","5ab7ac9dd65169d67f35966f68679c8a"],"at":"2027-01-04T10:40:39.829522Z","thread_id":"graph"}', 'c6f0e85dc377e99583d5076947511885', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (152, '', '@run/28c0212cae496777', 4, 'evt_133da1f372b629651b95098a', 1799059239836754, 'run.setup_changed', 1, NULL, '28c0212cae496777', NULL, '28c0212cae496777', 'graph', '2950dc3f50cf525533050373df9fc47b37608afff3376c37a59f231c57d37aaf', '{"setup":{"model":{"vendor":"fakelistchatmodel","name":"fake-list-chat-model"}}}', '6c5bc624549df6434a682be8a2c69e80', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (153, '', '@run/28c0212cae496777', 5, 'evt_4fce994b5cc63e9a188ca7b4', 1799059239836754, 'model.messages', 1, NULL, '28c0212cae496777', NULL, '28c0212cae496777', 'graph', 'ac0af32d62b55440fb0e2fc189117748a2b9f827ed0ba53a9b8e06935f06f1af', '{"call_id":"m1","new":[{"type":"prompt","text":"Refund order 7."}],"place":"think:e019ae6f-d835-1b20-daac-33104bd74a97"}', '2a3bef5ff93ac29786c8dca92853203f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (154, '', '@run/28c0212cae496777', 6, 'evt_c5c1d50bcbfeb70648cbf3a4', 1799059239836754, 'model.requested', 1, NULL, '28c0212cae496777', NULL, '28c0212cae496777', 'graph', '93bd2af798380c81f2bf94f018c165e5717ee0d7d878fbe5fc4d0a234a4ae834', '{"model_call_id":"m1","forecast":{"input_tokens":37}}', 'b5018fc15be454918a63778d38d5078b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (155, '', '@run/28c0212cae496777', 7, 'evt_0c2ad677664242cc08300690', 1799059239847506, 'run.values_kept', 1, NULL, '28c0212cae496777', NULL, '28c0212cae496777', 'graph', '30877f3d4487c2909d8d75c7feb8ade8e5e2ef187230896bb79f8cb44b81d822', '{"call_id":"m1","items":{"prompts":[{"$":"object","class":"langchain_core.messages.ai:AIMessage","of":{"content":"It is due.","additional_kwargs":{},"response_metadata":{},"id":"lc_run--01a2e049-7399-75d4-9033-2310b619ad47-0","tool_calls":[],"invalid_tool_calls":[]}}]}}', '2cf9e694e059a930b08efa3281c31972', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (156, '', '@run/28c0212cae496777', 8, 'evt_b76b4e665d7d3bfd91cefcfc', 1799059239847506, 'model.replied', 1, NULL, '28c0212cae496777', NULL, '28c0212cae496777', 'graph', '11b024e36d4d4bcaa69ee68a87f5120d68f3bd77253b7c6f8d97beedd74f7b0f', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"It is due."}]},"usage":{"input_tokens":37,"output_tokens":3},"model":"fakelistchatmodel:fake-list-chat-model","estimated":true}', '24a843b36fb596af618e55263d663ae7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (157, '', '@shelf/langgraph/graph', 6, 'evt_d1fca974bb76d7746aecdb53', 1799059239859324, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '1db274d710b759c51dbdbc387b2aa9fc57d81199c685ecf193cc76e4371a984d', '{"items":{"prompts":[{"value":{"messages":{"$object":5,"$of":["langchain_core.messages.ai","AIMessage",{"content":"It is due.","additional_kwargs":{},"response_metadata":{},"type":"ai","name":null,"id":"lc_run--01a2e049-7399-75d4-9033-2310b619ad47-0","tool_calls":[],"invalid_tool_calls":[],"usage_metadata":null},"model_validate_json"]}}},{"list":[null,0,[9]]},{"write":["e019ae6f-d835-1b20-daac-33104bd74a97",0,"~__pregel_pull, think","messages",10],"of":["","1f2082b4-8b3b-6ffc-8000-158859180f7d"]},{"value":{"branch:to:confirm":{"$format":"null","$data":"$bytes "}}},{"write":["e019ae6f-d835-1b20-daac-33104bd74a97",1,"~__pregel_pull, think","branch:to:confirm",12],"of":["","1f2082b4-8b3b-6ffc-8000-158859180f7d"]}]}}', 'c667c79f2ab27d228b7f70dc2c09771a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (158, '', '@shelf/langgraph/graph', 7, 'evt_da700165e183726af22e6528', 1799059239861399, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '995b51be0e2c6b06e3f13edc8eb2f77f02036d16031806a040d79b637a9da402', '{"items":{"prompts":[{"list":[7,1,[9]]},{"checkpoint":["","1f2082b4-8b90-65ac-8001-95f627a864fa"],"parent_id":"1f2082b4-8b3b-6ffc-8000-158859180f7d","body":"{\"v\": 4, \"ts\": \"2027-01-04T10:40:39.860758+00:00\", \"id\": \"1f2082b4-8b90-65ac-8001-95f627a864fa\", \"channel_values\": {}, \"channel_versions\": {\"__start__\": 2, \"messages\": 3, \"branch:to:think\": 3, \"branch:to:confirm\": 3}, \"versions_seen\": {\"__input__\": {}, \"__start__\": {\"__start__\": 1}, \"think\": {\"branch:to:think\": 2}}, \"updated_channels\": [\"branch:to:confirm\", \"messages\"]}","metadata":{"source":"loop","step":1,"parents":{}},"channels":{"messages":14,"branch:to:confirm":12}}]}}', '2058cfeef3708b1c269381abed5c2647', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (159, '', '@shelf/langgraph/graph', 8, 'evt_050a63d7520970c7a57904b3', 1799059239863606, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '9e3eb5763625125f42d66b928f0c4e2a95fb7f4674cdb673cdeaedbe0ad5a188', '{"items":{"prompts":[{"value":{"__interrupt__":[{"$object":2,"$of":["langgraph.types","Interrupt",{"value":"Refund it?","id":"5a2dbc88d3065868c0a3a9dbad4c77cb","response_schema":null}]}]}},{"write":["86e15693-9c21-6d4f-522f-fc929272626a",-3,"~__pregel_pull, confirm","__interrupt__",16],"of":["","1f2082b4-8b90-65ac-8001-95f627a864fa"]}]}}', '707bf50b159609d17a459c2075284a14', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (160, '', '@run/28c0212cae496777', 9, 'evt_a61faf7c377e7503719ae02a', 1799059239865595, 'run.input_requested', 1, NULL, '28c0212cae496777', NULL, '28c0212cae496777', 'graph', '005d182e6eb220aec19572a14c65f185a492aa978aa2ae396872d08ecf2376dd', '{"pending":{"id":"run:interrupt","kind":"interrupt","reason":"The graph asks a question.","payload":"Refund it?","asked_at":"2027-01-04T10:40:39.865208Z"},"key":"5a2dbc88d3065868c0a3a9dbad4c77cb"}', '07690e903a47f6276ec6df3dc1b023fa', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (161, '', '@run/28c0212cae496777', 10, 'evt_1a3dd85d5e4f46e0ff21ada5', 1799059239865595, 'run.paused', 1, NULL, '28c0212cae496777', NULL, '28c0212cae496777', 'graph', 'bfc1780fdf46c5f5d1465f96ca14855d87e5b45ae89e52eb8a0f5d0a051dcefe', '{"at":"2027-01-04T10:40:39.865208Z","awaits":["run:interrupt"]}', 'fd85dfb6274775a5fd400a891951903d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (162, '', '@run/d4c6cfc0a76b029b', 1, 'evt_c866d0d5108f90c29efdd5ae', 1799059239878471, 'run.started', 1, NULL, 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', '270b2c93f33b667611379610ca578274e851fbe187d25970b9de8933975a90f8', '{"run_id":"d4c6cfc0a76b029b","agent":"teller","input":"Refund order 7.","at":"2027-01-04T10:40:39.877915Z","root_id":"d4c6cfc0a76b029b","thread_id":"teller","labels":{"framework":"pydantic-ai","driven_by":"framework"},"access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"pydantic-ai"}', 'b5b1747cdab8118d9a4769349a02d747', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (163, '', '@run/d4c6cfc0a76b029b', 2, 'evt_175b45e64c53edd874daa524', 1799059239878471, 'run.taken', 1, NULL, 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', 'ef25b1f8c79374b00729e187bf4c2f64c8247e9d4054f14eb963793dec1afe25', '{"fence":1,"owner":"host:28819","until":"2027-01-04T10:41:39.878176Z","at":"2027-01-04T10:40:39.878176Z"}', '2081bce07be82bd4b4e8f8cee677ccf0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (164, '', '@run/d4c6cfc0a76b029b', 3, 'evt_07e03832da9933c22a61a6c4', 1799059239878471, 'run.values_kept', 1, NULL, 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', '04c3fe30afdb723a1a97279f19cb69b1f157571080e3f6ec95f7168b538a5253', '{"call_id":"input","items":{"prompts":[{"prompt":"Refund order 7.","usage_limits":{"$":"object","class":"pydantic_ai.usage:UsageLimits","of":{}}}]}}', 'fcbd85ab3b9d44e5cb98335fd556526d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (165, '', '@thread/teller', 1, 'evt_353ec69756fe13d3c45bc5f8', 1799059239878404, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'teller', '9b6cdb25d7436b5780164f6f2b2d0d33a1e35c44836b07e84d59f95148efac48', '{"thread_id":"teller","run_id":"d4c6cfc0a76b029b"}', 'd09fe0d9f9439b5e5590a07787080324', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (166, '', '@run/d4c6cfc0a76b029b', 4, 'evt_15cf9e0f76dd08604fd34b09', 1799059239886466, 'run.setup_changed', 1, NULL, 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', '6ebdcb59b695c8eb891de7366d651e5ec09b4f1f62032343ec3fae4a2dde2bd9', '{"setup":{"model":{"vendor":"test","name":"test"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"additionalProperties":false,"properties":{"order":{"type":"integer"}},"required":["order"],"type":"object"}}]}}', '1378e0e7114bf15342dcdcc406263d2b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (167, '', '@run/d4c6cfc0a76b029b', 5, 'evt_276ca900663094fbf1a13379', 1799059239886466, 'model.messages', 1, NULL, 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', 'cf4d428b8e2c1ec92e76956840c412347d4be75b020f5020d3cbe9fb520c1933', '{"call_id":"m1","new":[{"type":"prompt","text":"Refund order 7."}]}', '28b59c3091c6340c9683e4acbe73162f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (168, '', '@run/d4c6cfc0a76b029b', 6, 'evt_a20f0dec2f6a17ccafc9ec23', 1799059239886466, 'model.requested', 1, NULL, 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', 'cf15a6bcbb76d2796002a9ba0e7fa57aa733ef9968885f2a282ed6de89d74c31', '{"model_call_id":"m1","forecast":{"input_tokens":90}}', '499b34526c7b6fa6b03e9f598d16666b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (169, '', '@run/d4c6cfc0a76b029b', 7, 'evt_d4888fa96ded482551a551f4', 1799059239889322, 'run.values_kept', 1, NULL, 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', 'af5baf5b873cdbb417675a9f12c3fc8306b9488072ab68e4e701486f2ad6dcb1', '{"call_id":"m1","items":{"prompts":[{"parts":[{"$":"object","class":"pydantic_ai.messages:ToolCallPart","of":{"tool_name":"refund","args":{"order":0},"tool_call_id":"pyd_ai_tool_call_id__refund"}}],"model_name":"test","provider_name":"test","state":"complete","usage":[54,4]}]}}', '56be818a860e027e0728bc41e21dabc5', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (170, '', '@run/d4c6cfc0a76b029b', 8, 'evt_7a76985af5ab06573c61d2d6', 1799059239889322, 'model.replied', 1, NULL, 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', 'a615702d6f988a934c34814cad107015f4336b702f6b978371fd03cce6ed4425', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"tool_call","name":"refund","arguments":"{\"order\": 0}","vendor_id":"pyd_ai_tool_call_id__refund","id":"m1-t1"}]},"usage":{"input_tokens":54,"output_tokens":4},"model":"test:test"}', '681dafd71c1dd44660a9efff1fe3832a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (171, '', '@run/d4c6cfc0a76b029b', 9, 'evt_bc9c3c5336adac24f0eefeea', 1799059239889322, 'tool.call_complete', 1, NULL, 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', 'd95a7f83026b9e03b0f478f899d30b90e3e308738b9473c8abbeb2ead551afc9', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 0}"}', '455150970ed5c5eb68ba1ab732f11964', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (172, '', '@run/d4c6cfc0a76b029b', 10, 'evt_5b8866e7d3a5c1dd1391fa9f', 1799059239894831, 'run.input_requested', 1, NULL, 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', '7ec871f597bee4302aed13464cf386440151efe9dc2b87870ab527f5eddaa0a5', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":0},"asked_at":"2027-01-04T10:40:39.894415Z"},"key":"pyd_ai_tool_call_id__refund"}', '71cb7c17167253027ca3a21e4d00056a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (173, '', '@run/d4c6cfc0a76b029b', 11, 'evt_4a82625d2f6a161c9ae521fa', 1799059239894831, 'run.paused', 1, NULL, 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', 'b18cb6314aef95fc1570db792d81c0e4349a6e06676178fd3a061bb80316c56e', '{"at":"2027-01-04T10:40:39.894415Z","awaits":["m1-t1:approval"]}', 'f2255f8f3124a96a5548a64d0f97915d', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@@key/current', 0, 'c6d1888b52ed', 1799059238381570, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/chat', 4, 'd0ec9253856474f67f2a6c2419187b73c75657fcbfa3581d8ed39fda18049481', 1799059238475818, 1799059238536758, 'thread', '{"id":"chat","last_run_id":"kept","excluded":["erased"],"erasures":1}', NULL, NULL, NULL, NULL, NULL, 'chat', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/finished', 1, '1b1c3f3f40a3a047ba680ff20775d82da94cf7cf15e9ecba4f59733770287716', 1799059238407024, 1799059238407024, 'thread', '{"id":"finished","last_run_id":"finished"}', NULL, NULL, NULL, NULL, NULL, 'finished', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/b4a9a31d4fd8d57c', 8, '5fd775e5bac7c2fd582b2b26c6603e37725daebd321479a42abdc78915f96784', 1799059238558089, 1799059238561973, 'run', '{"id":"b4a9a31d4fd8d57c","agent":"chat","status":"completed","root_id":"b4a9a31d4fd8d57c","thread_id":"trimmed","model":"scripted:script","model_calls":1,"usage":{"input_tokens":6,"output_tokens":4},"cost":"0","result":"I have read 3.","started_at":"2027-01-04T10:40:38.557834Z","ended_at":"2027-01-04T10:40:38.560512Z","follows":"46ed5b62d9833f5b","access":{},"fence":1}', 'chat', 'completed', 'b4a9a31d4fd8d57c', NULL, 'b4a9a31d4fd8d57c', 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/kept', 7, '8211a2329a2020284bcba8b71f134bdc9eae481016d37c0d5619e23aa2230f32', 1799059238498422, 1799059238503926, 'run', '{"id":"kept","agent":"chat","status":"completed","root_id":"kept","thread_id":"chat","model":"scripted:script","model_calls":1,"usage":{"input_tokens":6,"output_tokens":4},"cost":"0","result":"I have read 3.","started_at":"2027-01-04T10:40:38.498162Z","ended_at":"2027-01-04T10:40:38.501278Z","follows":"erased","access":{},"fence":1}', 'chat', 'completed', 'kept', NULL, 'kept', 'chat', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/46ed5b62d9833f5b', 7, '055cc1fac16600accdd90a65ec1af11b001c3400bcf4c30cc2159ef30f389ac8', 1799059238544214, 1799059238552158, 'run', '{"id":"46ed5b62d9833f5b","agent":"chat","status":"completed","root_id":"46ed5b62d9833f5b","thread_id":"trimmed","model":"scripted:script","model_calls":1,"usage":{"input_tokens":1,"output_tokens":4},"cost":"0","result":"I have read 1.","started_at":"2027-01-04T10:40:38.543944Z","ended_at":"2027-01-04T10:40:38.546728Z","access":{},"fence":1}', 'chat', 'completed', '46ed5b62d9833f5b', NULL, '46ed5b62d9833f5b', 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/paused', 1, 'd5810557a33d5962ba72f603ae2e542a023466195087fe8440ac4e62b88be88e', 1799059238425516, 1799059238425516, 'thread', '{"id":"paused","last_run_id":"paused"}', NULL, NULL, NULL, NULL, NULL, 'paused', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@budget/team', 14, 'bfd58e84abaf0f5b60cbddce5797e0c5faba93593eb9f5bc162978c2badf2d63', 1799059238392314, 1799059238466081, 'budget', '{"id":"team","budget":{"usd":"10"},"opened_with":{"usd":"10"},"reported":{"usd":"0.00030","calls":3,"tool_calls":1,"input_tokens":35,"output_tokens":23,"reasoning_tokens":8}}', 'named', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/finished', 17, '39143824c2845267a375f714a1d9b3b6790c723310f1b73c4724692d1281db67', 1799059238407116, 1799059238466009, 'run', '{"id":"finished","agent":"shop","status":"completed","root_id":"finished","thread_id":"finished","labels":{"order":"7"},"model":"scripted:script","model_calls":2,"tool_calls":1,"usage":{"input_tokens":25,"output_tokens":14,"reasoning_tokens":4},"cost":"0.00019","result":"Order 7 is refunded.","started_at":"2027-01-04T10:40:38.406293Z","ended_at":"2027-01-04T10:40:38.461870Z","access":{},"accounts":["team"],"fence":2}', 'shop', 'completed', 'finished', NULL, 'finished', 'finished', NULL, '{"order":"7"}');
INSERT INTO public.eventstore_heads VALUES ('', '@task/ship-7', 1, 'e366b0f69935f7b4f93cca761badc5cdcab0c9d85cf0589e85005ce9192d053c', 1799059238469741, 1799059238469741, 'task', '{"id":"ship-7","kind":"ship","input":{"order":7},"backoff":1.0,"created_at":"2027-01-04T10:40:38.469484Z","due_at":"2027-01-04T10:40:38.469484Z","version":1}', 'ship', 'pending', NULL, NULL, NULL, NULL, 1799059238469484, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/erased', 8, '894d75d32008a50c8649374d222d120ab4aa4964eee5c188e6e937ebf5b36313', 1799059238475863, 1799059238518872, 'run', '{"id":"erased","agent":"chat","status":"completed","root_id":"erased","thread_id":"chat","model":"scripted:script","model_calls":1,"usage":{"input_tokens":2,"output_tokens":4},"cost":"0","error":{"kind":"erased","message":"Its content was erased."},"started_at":"2027-01-04T10:40:38.475576Z","ended_at":"2027-01-04T10:40:38.484027Z","fence":1}', 'chat', 'completed', 'erased', NULL, 'erased', 'chat', NULL, '{"@erased":"true"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/paused', 9, '4926bb9b90965f2f5798747d17ed32e91290c34858489fcec711ccc84dfa3a91', 1799059238425579, 1799059238434096, 'run', '{"id":"paused","agent":"shop","status":"paused","root_id":"paused","thread_id":"paused","labels":{"order":"7"},"model":"scripted:script","pending":[{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7},"asked_at":"2027-01-04T10:40:38.429163Z"}],"model_calls":1,"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":"0.00011","started_at":"2027-01-04T10:40:38.425008Z","access":{},"accounts":["team"],"fence":1}', 'shop', 'paused', 'paused', NULL, 'paused', 'paused', NULL, '{"order":"7"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/ceaf58831b251c16', 8, 'e863c6b71f428803f9dc8a55df4b08c739ba067d1f069cd5f15c873a37766352', 1799059238567271, 1799059238570378, 'run', '{"id":"ceaf58831b251c16","agent":"chat","status":"completed","root_id":"ceaf58831b251c16","thread_id":"trimmed","model":"scripted:script","model_calls":1,"usage":{"input_tokens":6,"output_tokens":4},"cost":"0","result":"I have read 3.","started_at":"2027-01-04T10:40:38.566962Z","ended_at":"2027-01-04T10:40:38.568855Z","follows":"b4a9a31d4fd8d57c","access":{},"fence":1}', 'chat', 'completed', 'ceaf58831b251c16', NULL, 'ceaf58831b251c16', 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@board/paused', 2, '801ef85abefca17d7f4938595b303b71b313339bfac1ff8ac2cce1e101cedf09', 1799059238473335, 1799059238473335, 'board', '{"thread_id":"paused","updated_at":"2027-01-04T10:40:38.472989Z","cards":{"task-1":{"id":"task-1","title":"Write the report","updatedAt":"2027-01-04T10:40:38.472989Z"}},"last_card":1}', NULL, NULL, NULL, NULL, NULL, 'paused', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/trimmed', 3, '5585343f0c9eb279d679327f3e1ce26374779d59d097a205b36f5bc8f404d735', 1799059238544163, 1799059238567230, 'thread', '{"id":"trimmed","last_run_id":"ceaf58831b251c16"}', NULL, NULL, NULL, NULL, NULL, 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/b0eb8707dfa37477', 1, 'a24ab63369c20b0a051ed735c9faf1ff3c4b5f8931c06f808d44aa6aab8179bb', 1799059238584371, 1799059238584371, 'run', '{"id":"b0eb8707dfa37477","agent":"chat","root_id":"b0eb8707dfa37477","started_at":"2027-01-04T10:40:38.584189Z","follows":"retried","access":{},"due":"2027-01-04T10:40:38.584189Z"}', 'chat', 'queued', 'b0eb8707dfa37477', NULL, 'b0eb8707dfa37477', NULL, 1799059238584189, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/retried', 8, '8f33d6e084dec7a513846207194829bb36fa14bfc4d399749e2608e9b4e7194b', 1799059238572663, 1799059238591408, 'run', '{"id":"retried","agent":"down","root_id":"retried","model":"scripted:script","model_calls":1,"usage":{},"cost":"0","started_at":"2027-01-04T10:40:38.572454Z","retries":1,"access":{},"fence":1,"due":"2027-01-04T10:40:38.591278Z"}', 'down', 'queued', 'retried', NULL, 'retried', NULL, 1799059238591278, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@board/large', 4, '2f5ec5a9a331d466b0dcad359f2eaaf6c9fd22a4f6959fa077c587c02b369104', 1799059238593814, 1799059238598192, 'board', '{"thread_id":"large","updated_at":"2027-01-04T10:40:38.597818Z","last_card":2,"saved":3}', NULL, NULL, NULL, NULL, NULL, 'large', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@task/task_6da8451e8617ff334c554aa4', 1, '6854e5834cb83cdad5a4ac0120b1e7ad8bd7f84322da0797c0db74d2b19ba119', 1799059238601804, 1799059238601804, 'task', '{"id":"task_6da8451e8617ff334c554aa4","kind":"mail","priority":5,"backoff":1.0,"created_at":"2027-01-04T10:40:38.601466Z","due_at":"2027-01-04T10:40:38.601466Z","version":1}', 'mail', 'pending', NULL, NULL, NULL, NULL, 1799059238601466, '{"@priority":"005","@prioritised":"true"}');
INSERT INTO public.eventstore_heads VALUES ('', '@queue/mail', 2, '706f1436efd265b10d925a6af335efaf5bcb2a85d24073d99644eeacfcfe06db', 1799059238600381, 1799059238614363, 'queue', '{"name":"mail","concurrency":2,"starts":10,"per":60.0,"recent":[{"kind":"task","first":"2027-01-04T10:40:38.605887Z","last":"2027-01-04T10:40:38.605887Z","count":1}]}', 'mail', 'limited', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@task/task_7933a08a6a5548d5eca10a4c', 3, '9372d13baf06212f611183953512e960cb8a85f792b73044f493460029b891bc', 1799059238601756, 1799059238617205, 'task', '{"id":"task_7933a08a6a5548d5eca10a4c","kind":"mail","status":"completed","priority":5,"backoff":1.0,"worker":"w1","token":1,"created_at":"2027-01-04T10:40:38.601465Z","started_at":"2027-01-04T10:40:38.605518Z","claimed_at":"2027-01-04T10:40:38.605518Z","ended_at":"2027-01-04T10:40:38.617033Z","version":3}', 'mail', 'completed', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@schedule/nightly', 2, '8f78f7f87ab80eb6ec95719047b7b399a3ea235323b522cfd8d5a81c2a5c87ee', 1799059238621214, 1799059238623139, 'schedule', '{"name":"nightly","status":"paused","cron":"0 3 * * *","zone":"Europe/Berlin","task":"mail","agent":null,"input":{},"missed":"latest","priority":0,"labels":null,"attempts":1,"timeout":null,"budgets":[],"next_at":null,"last_at":null,"last_id":null,"error":null,"version":2,"set_in":1,"tenant":""}', 'task mail', 'paused', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@shelf/langgraph/graph', 8, '9e3eb5763625125f42d66b928f0c4e2a95fb7f4674cdb673cdeaedbe0ad5a188', 1799059239815928, 1799059239863606, 'shelf', '{"framework":"langgraph","thread_id":"graph","subjects":["c-12"]}', 'langgraph', NULL, NULL, NULL, NULL, 'graph', NULL, '{"subject 54257ea16467a0be0b7d7f1479131b98":"c-12"}');
INSERT INTO public.eventstore_heads VALUES ('', '@budget/empty', 3, '6e22b926ad8c19f17193c72677b9f02ad0a2fd5b12b6b54d920a84b008625de8', 1799059238657798, 1799059238666679, 'budget', '{"id":"empty","budget":{"calls":0,"on_exhausted":"pause"},"opened_with":{"calls":0,"on_exhausted":"pause"},"awaited":[{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}]}', 'named', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/broke', 4, '79327d8e969d1cc19912d37d951c711912b9211dfd78a15b66eea28bf7285e73', 1799059238660184, 1799059238664146, 'run', '{"id":"broke","agent":"priced","status":"paused","root_id":"broke","pending":[{"id":"budget","kind":"budget","reason":"The budget ''empty'' has 0 calls left, and this needs 1. Raise the limit with journal.budgets.update or `eventstore budget set`.","watch":{"stream":"@budget/empty","version":2,"wakes_on":"change","block":{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}},"asked_at":"2027-01-04T10:40:38.661694Z"}],"started_at":"2027-01-04T10:40:38.659774Z","access":{},"accounts":["empty"],"fence":1}', 'priced', 'paused', 'broke', NULL, 'broke', NULL, NULL, '{"@budget/empty":"@waits"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/signalled', 9, 'a948625ae24ac813d608889943db7145ea2f25ee033e4d6bdabed55ca8b575b8', 1799059238625030, 1799059238655718, 'run', '{"id":"signalled","agent":"order","status":"paused","root_id":"signalled","step":0,"nodes":["collect"],"mid_step":true,"pending":[{"id":"s1-collect:receive1-delivered","kind":"signal","reason":"It waits for the signal ''delivered''.","call_id":"s1-collect","asked_at":"2027-01-04T10:40:38.648379Z","signal":"delivered"}],"started_at":"2027-01-04T10:40:38.624834Z","access":{},"fence":1,"signals_sent":1}', 'order', 'paused', 'signalled', NULL, 'signalled', NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@task/early', 5, '876baa56d82a194aad84daf5fd819a82766e0ab85f9052adace459c86e1d7630', 1799059239786854, 1799059239796619, 'task', '{"id":"early","kind":"ask","backoff":1.0,"worker":"w1","token":1,"control":{"action":"resume","at":"2027-01-04T10:40:39.789138Z"},"created_at":"2027-01-04T10:40:39.786669Z","started_at":"2027-01-04T10:40:39.794174Z","claimed_at":"2027-01-04T10:40:39.794174Z","due_at":"2027-01-04T10:40:39.796430Z","version":5,"apart":{"answer":2}}', 'ask', 'pending', NULL, NULL, NULL, NULL, 1799059239796430, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/packing', 6, 'd9a50d035e43de22dd58af7adac604fa4680ef4d59034204919d4f5f1b66e16f', 1799059238671010, 1799059239781082, 'run', '{"id":"packing","agent":"pack","status":"paused","root_id":"packing","step":0,"nodes":["work"],"mid_step":true,"pending":[{"id":"s1.1-work.task1","kind":"task","reason":"It waits for the task ''packing.s1.1-work.task1''.","call_id":"s1.1-work","watch":{"stream":"@task/packing.s1.1-work.task1","version":1,"wakes_on":"end","parked":true},"asked_at":"2027-01-04T10:40:39.777595Z"}],"started_at":"2027-01-04T10:40:38.670760Z","access":{},"fence":1}', 'pack', 'paused', 'packing', NULL, 'packing', NULL, NULL, '{"@task/packing.s1.1-work.task1":"@waits"}');
INSERT INTO public.eventstore_heads VALUES ('', '@task/packing.s1.1-work.task1', 2, '24f55b3557e49f39f79a313cc1d98919e33795deab7a7e46fcea136c413b9556', 1799059238697161, 1799059239781938, 'task', '{"id":"packing.s1.1-work.task1","kind":"parcel","input":7,"parent_id":"packing","root_id":"packing","caller":"node","backoff":1.0,"created_at":"2027-01-04T10:40:38.696765Z","due_at":"2027-01-04T10:40:38.696765Z","awaited":true,"version":2}', 'parcel', 'pending', NULL, 'packing', 'packing', NULL, 1799059238696765, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/graph', 1, '5f71492d000bf72d553ea7a06c2141d685b394fef819ecf6ccd0762c792fb43d', 1799059239809912, 1799059239809912, 'thread', '{"id":"graph","last_run_id":"28c0212cae496777"}', NULL, NULL, NULL, NULL, NULL, 'graph', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 2, '4316df3f5222d320c6556b98c8b3af317bb978f04608b97e296d93170f268b8d', 1799059239832133, 1799059239832133, 'memory-item', '{"prefixes":["4f53cda18c2baa0c0354bb5f9a3ecbe5","ea4454264e268c19f19cc7845925b51e","5ab7ac9dd65169d67f35966f68679c8a"],"items":{"prompts":[{"namespace":["users","c-12"],"value":{"drink":{"text":"Green tea"}}}]},"created_at":"2027-01-04T10:40:39.829522Z","updated_at":"2027-01-04T10:40:39.829522Z","subjects":["c-12"]}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"namespace 0":"4f53cda18c2baa0c0354bb5f9a3ecbe5","namespace 1":"ea4454264e268c19f19cc7845925b51e","namespace 2":"5ab7ac9dd65169d67f35966f68679c8a","subject 54257ea16467a0be0b7d7f1479131b98":"c-12"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/28c0212cae496777', 10, 'bfc1780fdf46c5f5d1465f96ca14855d87e5b45ae89e52eb8a0f5d0a051dcefe', 1799059239809998, 1799059239865595, 'run', '{"id":"28c0212cae496777","agent":"graph","status":"paused","root_id":"28c0212cae496777","thread_id":"graph","labels":{"framework":"langgraph","driven_by":"framework"},"model":"fakelistchatmodel:fake-list-chat-model","pending":[{"id":"run:interrupt","kind":"interrupt","reason":"The graph asks a question.","payload":"Refund it?","asked_at":"2027-01-04T10:40:39.865208Z"}],"model_calls":1,"estimated_usage":{"input_tokens":37,"output_tokens":3},"cost":null,"started_at":"2027-01-04T10:40:39.808860Z","access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"langgraph","fence":1}', 'graph', 'paused', '28c0212cae496777', NULL, '28c0212cae496777', 'graph', NULL, '{"framework":"langgraph","driven_by":"framework"}');
INSERT INTO public.eventstore_heads VALUES ('', '@thread/teller', 1, '9b6cdb25d7436b5780164f6f2b2d0d33a1e35c44836b07e84d59f95148efac48', 1799059239878404, 1799059239878404, 'thread', '{"id":"teller","last_run_id":"d4c6cfc0a76b029b"}', NULL, NULL, NULL, NULL, NULL, 'teller', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/d4c6cfc0a76b029b', 11, 'b18cb6314aef95fc1570db792d81c0e4349a6e06676178fd3a061bb80316c56e', 1799059239878471, 1799059239894831, 'run', '{"id":"d4c6cfc0a76b029b","agent":"teller","status":"paused","root_id":"d4c6cfc0a76b029b","thread_id":"teller","labels":{"framework":"pydantic-ai","driven_by":"framework"},"model":"test:test","pending":[{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":0},"asked_at":"2027-01-04T10:40:39.894415Z"}],"model_calls":1,"usage":{"input_tokens":54,"output_tokens":4},"cost":null,"started_at":"2027-01-04T10:40:39.877915Z","access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"pydantic-ai","fence":1}', 'teller', 'paused', 'd4c6cfc0a76b029b', NULL, 'd4c6cfc0a76b029b', 'teller', NULL, '{"framework":"pydantic-ai","driven_by":"framework"}');
INSERT INTO public.eventstore_heads VALUES ('', '@@tile/86c59c0f04c56d20/0', 0, '32c4def2b48b602599567a2887914699d74788f24d1dae019d10472cca54bf560036d64e37728899e5ba9bd39a2b29e6b5375733a892f9a05b5136e76da6a80b', 1799059239894831, 0, NULL, '{"tenant":null,"number":0,"after":null,"peaks":[],"size":173,"upto":173,"root":"ed9fcf1b82270c55ea80be84242bdb66ca9e551984979d8a1d7cc6416c738525","micros":1799059239894831,"tips":[["","@budget/team",14,"bfd58e84abaf0f5b"],["","@run/finished",17,"39143824c2845267"],["","@thread/finished",1,"1b1c3f3f40a3a047"],["","@run/paused",9,"4926bb9b90965f2f"],["","@thread/paused",1,"d5810557a33d5962"],["","@task/ship-7",1,"e366b0f69935f7b4"],["","@board/paused",2,"801ef85abefca17d"],["","@run/erased",8,"894d75d32008a50c"],["","@thread/chat",4,"d0ec9253856474f6"],["","@run/kept",7,"8211a2329a202028"],["","@run/46ed5b62d9833f5b",7,"055cc1fac16600ac"],["","@thread/trimmed",3,"5585343f0c9eb279"],["","@run/b4a9a31d4fd8d57c",8,"5fd775e5bac7c2fd"],["","@run/ceaf58831b251c16",8,"e863c6b71f428803"],["","@run/retried",8,"8f33d6e084dec7a5"],["","@run/b0eb8707dfa37477",1,"a24ab63369c20b0a"],["","@board/large",4,"2f5ec5a9a331d466"],["","@queue/mail",2,"706f1436efd265b1"],["","@task/task_6da8451e8617ff334c554aa4",1,"6854e5834cb83cda"],["","@task/task_7933a08a6a5548d5eca10a4c",3,"9372d13baf06212f"],["","@schedule/nightly",2,"8f78f7f87ab80eb6"],["","@run/signalled",9,"a948625ae24ac813"],["","@budget/empty",3,"6e22b926ad8c19f1"],["","@run/broke",4,"79327d8e969d1cc1"],["","@run/packing",6,"d9a50d035e43de22"],["","@task/packing.s1.1-work.task1",2,"24f55b3557e49f39"],["","@task/early",5,"876baa56d82a194a"],["","@run/28c0212cae496777",10,"bfc1780fdf46c5f5"],["","@thread/graph",1,"5f71492d000bf72d"],["","@shelf/langgraph/graph",8,"9e3eb5763625125f"],["","@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0",2,"4316df3f5222d320"],["","@run/d4c6cfc0a76b029b",11,"b18cb6314aef95fc"],["","@thread/teller",1,"9b6cdb25d7436b57"]]}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@@tile/86c59c0f04c56d20/latest', 0, '0', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_labels VALUES ('', '@run/finished', 'order', '7', 1799059238407116);
INSERT INTO public.eventstore_labels VALUES ('', '@run/paused', 'order', '7', 1799059238425579);
INSERT INTO public.eventstore_labels VALUES ('', '@run/erased', '@erased', 'true', 1799059238475863);
INSERT INTO public.eventstore_labels VALUES ('', '@task/task_6da8451e8617ff334c554aa4', '@priority', '005', 1799059238601804);
INSERT INTO public.eventstore_labels VALUES ('', '@task/task_6da8451e8617ff334c554aa4', '@prioritised', 'true', 1799059238601804);
INSERT INTO public.eventstore_labels VALUES ('', '@run/broke', '@budget/empty', '@waits', 1799059238660184);
INSERT INTO public.eventstore_labels VALUES ('', '@run/packing', '@task/packing.s1.1-work.task1', '@waits', 1799059238671010);
INSERT INTO public.eventstore_labels VALUES ('', '@run/28c0212cae496777', 'driven_by', 'framework', 1799059239809998);
INSERT INTO public.eventstore_labels VALUES ('', '@run/28c0212cae496777', 'framework', 'langgraph', 1799059239809998);
INSERT INTO public.eventstore_labels VALUES ('', '@shelf/langgraph/graph', 'subject 54257ea16467a0be0b7d7f1479131b98', 'c-12', 1799059239815928);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'namespace 0', '4f53cda18c2baa0c0354bb5f9a3ecbe5', 1799059239832133);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'namespace 1', 'ea4454264e268c19f19cc7845925b51e', 1799059239832133);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'namespace 2', '5ab7ac9dd65169d67f35966f68679c8a', 1799059239832133);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'subject 54257ea16467a0be0b7d7f1479131b98', 'c-12', 1799059239832133);
INSERT INTO public.eventstore_labels VALUES ('', '@run/d4c6cfc0a76b029b', 'driven_by', 'framework', 1799059239878471);
INSERT INTO public.eventstore_labels VALUES ('', '@run/d4c6cfc0a76b029b', 'framework', 'pydantic-ai', 1799059239878471);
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
