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
INSERT INTO public.eventstore_events VALUES (1, '', '@budget/team', 1, 'evt_fb238f0fcd7266c8b879e524', 1799059452536469, 'budget.opened', 1, NULL, NULL, NULL, NULL, NULL, 'cf77e57786aedae8c349f97b2c7bfae36493b263f0643720e66c2d1cd55f3904', '{"at":"2027-01-04T10:44:12.536065Z","account":"team","budget":{"usd":"10"}}', '80002012464395a9324045ebcd661c80', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (2, '', '@run/finished', 1, 'evt_aa6a35045b5c556ad18a227a', 1799059452545603, 'run.started', 1, NULL, 'finished', NULL, 'finished', 'finished', 'ae8522cd7d1acfc2879e7fc6b3110ce7104352b82ae1919f4b6bdef2b883ddf7', '{"run_id":"finished","agent":"shop","input":"Refund order 7. My password is [redacted:password]","at":"2027-01-04T10:44:12.544703Z","root_id":"finished","thread_id":"finished","labels":{"order":"7"},"access":{},"accounts":["team"]}', 'f5d453b74d9bd28cccc59a930e7712bb', 'c6d1888b52ed:TvvelAB5inUVcJ/AFcAJw3ndLf0lXLgwxrlsXUuxKPTL7Ei/9pkqcZhJ3VfxJJIdbDIpZS4MJE/oNOkMFIhAAfg1ywnnk1H4fCA9cxLlKH258YI2IG0qond6pjDPQi2Vy4cwC4Mk3xheiHHCfYmEUZBka5+wthqJ8PAeeo7dvCr6OB8qqE0cDzOpEKMpkvGnXYePJ1FaeaxIhAZiTDEPxk31EqPHBP9ul4uw/+oVG5IRNvDVwfFViQQve7olL012t0xohtOhdtC+bfXtlf8hcgbsksF9uLXJ5Nd+/geUj6v/W+GfKWx5gV+jTBK2poHUNGDyHwawvow=', NULL);
INSERT INTO public.eventstore_events VALUES (3, '', '@run/finished', 2, 'evt_68aba5b3c4f9253625cf0ce3', 1799059452545603, 'run.taken', 1, NULL, 'finished', NULL, 'finished', 'finished', '9e3bb699455c821a94e6d08c55c90868dc10db1d74f063488d6a74c04796cbde', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:44:42.544703Z","at":"2027-01-04T10:44:12.544703Z"}', 'deacbae6892fa9fd64da3effeba13d9b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (4, '', '@thread/finished', 1, 'evt_1064b82444fc9aa2b0301bdf', 1799059452545411, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'finished', 'e38251fc5297339413187bf0adbbfdb4646a187d15c856831d082364c3d459d2', '{"thread_id":"finished","run_id":"finished"}', '04d2dc5f3b7e8ceb2daa8d346aca62cf', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (5, '', '@budget/team', 2, 'evt_4f114f27dc37a724323c43d5', 1799059452552147, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, 'd8ff2e21b0555edec4240396fd3b504fa8622ab04406f22290f857c7e9642302', '{"at":"2027-01-04T10:44:12.551406Z","hold_id":"finished/m1","input_tokens":99,"granted_output":16384,"run_id":"finished","model":"scripted:script"}', '549d3e5b1caf31e9aaf9ab1f3bd1b089', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (6, '', '@budget/team', 3, 'evt_57fa0a4d09f9f5c3dbaf38a5', 1799059452552147, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, '6a8af28aee3bf410cd4e22431e805de5262107deaac36fdc1e8905fdbe3655db', '{"at":"2027-01-04T10:44:12.551406Z","hold_id":"finished/m1","held":{"amount":{"usd":"0.164038","calls":1,"input_tokens":99,"cached_input_tokens":99,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-04T11:44:12.551406Z","run_id":"finished","model":"scripted:script","price":{"input":"2","output":"10"}}}', 'b6a50fcd7335cfb4ef83593fd2125260', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (7, '', '@run/finished', 3, 'evt_572c7c57d87781ca8be16e49', 1799059452551955, 'run.setup_changed', 1, NULL, 'finished', NULL, 'finished', 'finished', '9d9cbf5b1f9fcd9ca300323c069911594d66140cc9cdb3359c1a822b7097de65', '{"setup":{"model":{"vendor":"scripted","name":"script"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"],"additionalProperties":false}}]}}', 'a5a4603da703a036d6250f01f01565cf', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (8, '', '@run/finished', 4, 'evt_1072f04bbbdaf2fd147477a1', 1799059452551955, 'model.requested', 1, NULL, 'finished', NULL, 'finished', 'finished', 'fc3020a071935fc367f43738d5a99675d9df5a1ebfcf5d67380700c4c1dbdf26', '{"model_call_id":"m1","forecast":{"input_tokens":99,"price":{"input":"2","output":"10"}}}', '2f7d5bbe7218f6526c2c0e94a9b7ae3f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (9, '', '@budget/team', 4, 'evt_c22684aa7d9243197da0c1bd', 1799059452556143, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '309f082904af0b2f1c295fe0b943d042e3e39a40be20aee606c4af3b5740c941', '{"at":"2027-01-04T10:44:12.555616Z","amount":{"usd":"0.00011","calls":1,"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"hold_id":"finished/m1","cost":{"usd":"0.00011","source":"override"},"run_id":"finished","model":"scripted:script"}', '610d0f2f28a00780f1aab1968cfa0c1c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (10, '', '@budget/team', 5, 'evt_c8cd6c24e627f73daeed7a80', 1799059452556143, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, 'f231ae2588c20224f010bfdf3469285e2012260f0fe98b586bbc72e3d79ab37b', '{"at":"2027-01-04T10:44:12.555616Z","hold_id":"finished/m1","refund":{"usd":"0.163928","input_tokens":89,"cached_input_tokens":99,"output_tokens":16375,"reasoning_tokens":16380},"overrun":{"usd":"0"},"run_id":"finished","model":"scripted:script"}', '40c5d25eb28f1b1a697d2691e4ec298b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (11, '', '@run/finished', 5, 'evt_99846690d1487358c741d51f', 1799059452556009, 'model.reasoning', 1, NULL, 'finished', NULL, 'finished', 'finished', 'fc15bb5d85c406c59e4d7b5b3e69fcec2505f17f8d35419471e03e03316807cc', '{"model_call_id":"m1","text":"It was broken."}', '6e0aca01c4bd21ecc5cd8c72c10ffb0d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (12, '', '@run/finished', 6, 'evt_200f668cdf2322c6d836925e', 1799059452556009, 'model.replied', 1, NULL, 'finished', NULL, 'finished', 'finished', 'fcea6fb2ceb0f8b0ed4874820689c19e9213a75453d0a54603f7a3c0899bba26', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"reasoning","text":"It was broken."},{"type":"tool_call","name":"refund","arguments":"{\"order\": 7}","id":"m1-t1"}]},"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":{"usd":"0.00011","source":"override"},"model":"scripted:script"}', '364470fb8302756c6df94fb574b3a270', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (13, '', '@run/finished', 7, 'evt_c9807bf2a908d9b7edcaac63', 1799059452556009, 'tool.call_complete', 1, NULL, 'finished', NULL, 'finished', 'finished', 'd522783b1d98f116927bcc29e807aec5255ec7e52949efc71f83dcaf0ff33e43', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 7}"}', '20317c7a172daaa270356ee597ab3f59', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (14, '', '@run/finished', 8, 'evt_1f8a428ecbb100d059779694', 1799059452556009, 'run.input_requested', 1, NULL, 'finished', NULL, 'finished', 'finished', '7fc0a80a3d29966b327cc3507ee8f9532fc93f756031764d7be17e3c2323a0b0', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7},"asked_at":"2027-01-04T10:44:12.549331Z"}}', '1c7a34805361f7dcc7a2e10f7dd93a63', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (15, '', '@run/finished', 9, 'evt_109f5f3bc76d2df395cf727e', 1799059452556009, 'run.paused', 1, NULL, 'finished', NULL, 'finished', 'finished', 'ec7625401b7f551d2139c45bdd041f7ece7e72518edf61330c852db3609861cc', '{"at":"2027-01-04T10:44:12.549495Z"}', 'f123a68edc207718fd8de1c1929a4812', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (16, '', '@run/paused', 1, 'evt_95c8d583f6edfe03a43c7d3e', 1799059452560837, 'run.started', 1, NULL, 'paused', NULL, 'paused', 'paused', 'c2696c99670e96d4cefc755831adb5ff444f059ccddbd1eaa497c1fc7ff0c32a', '{"run_id":"paused","agent":"shop","input":"Refund order 7. My password is [redacted:password]","at":"2027-01-04T10:44:12.560242Z","root_id":"paused","thread_id":"paused","labels":{"order":"7"},"access":{},"accounts":["team"]}', '0aa062ce25a7cc50d082f0a219994f0e', 'c6d1888b52ed:8Q385bcPkFXe/nPSSYfYdUatugm8EkdnB1EKfsdCAjGO5YZg4VVNsL4v8C9IszbgQtorjNQmDZCCINXIoQGV1OULq3+gOkf1xqDHOjgvApkxZWB1mEtusp7D67wuFyeMyS9Sx2mdKAxrg/mGKUy6/UnGBmubOnAUizg3Ugb40+XQHb0h04ifTj+PphR1N0686LoqCUdKxwnGB7U1k8lXWc5PnJTyvlmHQf/N8ugZXtPXL5gblPIXIqqbsNcnKe+D/uMr1jbJ5StGOTGgRiKT7ZQrzJhRAAooSA57m7Bt5PfAWJGDukO3R+7e3MRrf/BDvtY=', NULL);
INSERT INTO public.eventstore_events VALUES (17, '', '@run/paused', 2, 'evt_33a2a2aad3c1b6ebf8385d25', 1799059452560837, 'run.taken', 1, NULL, 'paused', NULL, 'paused', 'paused', 'd4d87478fc97c910d85b620a6e09cb12fcc9d373e51222777d576876d6946d50', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:44:42.560242Z","at":"2027-01-04T10:44:12.560242Z"}', 'bc564c4c3478ab62a39fb2785228ec6a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (18, '', '@thread/paused', 1, 'evt_ae9c9eec4ade2b20b39a266f', 1799059452560724, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'paused', 'cf54f11701f79783ca5137258feb2ed56544ac047c2fe0aeb68219c413973004', '{"thread_id":"paused","run_id":"paused"}', 'd72b8ebc22c8ee0b4bf39f3b1cf472ad', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (19, '', '@budget/team', 6, 'evt_2c56248f825116cabeba75b8', 1799059452564110, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, '81c1b302ed25df42ccc3bcb19958890587ae63b4f6b50a179fd7a00771adee75', '{"at":"2027-01-04T10:44:12.563506Z","hold_id":"paused/m1","input_tokens":99,"granted_output":16384,"run_id":"paused","model":"scripted:script"}', '74bcc13fbae5587fee288f1d519d9a4c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (20, '', '@budget/team', 7, 'evt_73196abe09f71ee745184bfc', 1799059452564110, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, '6e8d495a06d28d4be93847638302c5211e7bc6e769c2c9d4a8eba18ce7a0b570', '{"at":"2027-01-04T10:44:12.563506Z","hold_id":"paused/m1","held":{"amount":{"usd":"0.164038","calls":1,"input_tokens":99,"cached_input_tokens":99,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-04T11:44:12.563506Z","run_id":"paused","model":"scripted:script","price":{"input":"2","output":"10"}}}', 'ade1447d0adced6f1ab296a275342280', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (21, '', '@run/paused', 3, 'evt_65b1519299e89c487d43cfff', 1799059452563925, 'run.setup_changed', 1, NULL, 'paused', NULL, 'paused', 'paused', '8fec7bd9617152a8dc39b38d7de3b6dc7fda6b6e8ac05777b2ddcdbc48574ffc', '{"setup":{"model":{"vendor":"scripted","name":"script"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"],"additionalProperties":false}}]}}', 'e6ac3171d171ecdf950e477ad048ac3e', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (22, '', '@run/paused', 4, 'evt_6c3cebfea7464ed4664b843b', 1799059452563925, 'model.requested', 1, NULL, 'paused', NULL, 'paused', 'paused', 'c6d41b6ca04ea7ef60139181e6bd10ef42e61ffa6c6a9d97281f728b774ff477', '{"model_call_id":"m1","forecast":{"input_tokens":99,"price":{"input":"2","output":"10"}}}', '0a5df1dcda74ada57a68bbdd25b43de4', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (23, '', '@budget/team', 8, 'evt_aa000a47a0724700a19184d9', 1799059452567782, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '456ea4a470c8cfb96139ad18d7b699dca118cd0d11e1ef451651c163550bf56c', '{"at":"2027-01-04T10:44:12.567280Z","amount":{"usd":"0.00011","calls":1,"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"hold_id":"paused/m1","cost":{"usd":"0.00011","source":"override"},"run_id":"paused","model":"scripted:script"}', 'cad37f405f51e7df8832f6bd0cdf5356', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (24, '', '@budget/team', 9, 'evt_297e452d74854f998f49149f', 1799059452567782, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, '2fd5b27e5357e63e421b50a350b8e854f7ae25ee8c2214d805d8e28f78fb3d6a', '{"at":"2027-01-04T10:44:12.567280Z","hold_id":"paused/m1","refund":{"usd":"0.163928","input_tokens":89,"cached_input_tokens":99,"output_tokens":16375,"reasoning_tokens":16380},"overrun":{"usd":"0"},"run_id":"paused","model":"scripted:script"}', '7c6099444d57b74a633ddcef7eb45aca', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (25, '', '@run/paused', 5, 'evt_a501c7dbebb57b615590c6fc', 1799059452567650, 'model.reasoning', 1, NULL, 'paused', NULL, 'paused', 'paused', '34c80e45f65838d6886275161731e246ac777de4dec506c1f2f99786690b0b94', '{"model_call_id":"m1","text":"It was broken."}', '52ea4d4ce14ec56bc662156850b63ed3', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (26, '', '@run/paused', 6, 'evt_a8f5aa0d61c94b9840f306eb', 1799059452567650, 'model.replied', 1, NULL, 'paused', NULL, 'paused', 'paused', '06261931d0e90fa24eb13be7d48882d9f169197b9c79dc26b6a6d4b58330afb0', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"reasoning","text":"It was broken."},{"type":"tool_call","name":"refund","arguments":"{\"order\": 7}","id":"m1-t1"}]},"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":{"usd":"0.00011","source":"override"},"model":"scripted:script"}', 'a8e8f39d9a20bed04a74539a48aac728', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (27, '', '@run/paused', 7, 'evt_c5b00a6b95993872c250703d', 1799059452567650, 'tool.call_complete', 1, NULL, 'paused', NULL, 'paused', 'paused', '822c655dedfd49ece9309151ea513643999eff42af1b60a12483acc8b29634db', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 7}"}', '4e1ecc506f27bd051e685d11f129f22f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (28, '', '@run/paused', 8, 'evt_14d70e09041144f816ae228a', 1799059452567650, 'run.input_requested', 1, NULL, 'paused', NULL, 'paused', 'paused', 'b8a28388461ef0821b42b4ddfb5d37fdf3e35b3a1f941fd33e99ce44c02df7b2', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7},"asked_at":"2027-01-04T10:44:12.564072Z"}}', '92b06c4ec858717e6b5d9b0b107c3632', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (29, '', '@run/paused', 9, 'evt_f03d05d6e376fc4b9c56b509', 1799059452567650, 'run.paused', 1, NULL, 'paused', NULL, 'paused', 'paused', '399963c83e6b881d5591a88137eb83c0887f45ea96bbb02a4d8d50cbc4dae9af', '{"at":"2027-01-04T10:44:12.564184Z"}', '30fb53754e93846f3390a262baf6541c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (30, '', '@run/finished', 10, 'evt_44bdca861b819132664ab4ee', 1799059452574549, 'run.answered', 1, NULL, 'finished', NULL, 'finished', 'finished', '756d4624264d7f1627a74579affe69a4b87f8fa9cdb164edc96ff77d2c441c3a', '{"pending_id":"m1-t1:approval","answer":{"type":"approve"},"at":"2027-01-04T10:44:12.574346Z"}', '2f216787959c74c6e19c8bc62771f0f9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (31, '', '@run/finished', 11, 'evt_181c4a95cfbb7c03c2ca5b96', 1799059452583933, 'run.taken', 1, NULL, 'finished', NULL, 'finished', 'finished', '3c620bdeaf359c308e8c110c03d5738cd4d2c5a63df221de32fc3e3af33c0be1', '{"fence":2,"owner":"host:489","until":"2027-01-04T10:44:42.583626Z","at":"2027-01-04T10:44:12.583626Z"}', '72df77e65e4a37f86e0267efad9c9885', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (32, '', '@budget/team', 10, 'evt_b61479a972fd1ee22518c8f0', 1799059452589279, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '1ababbbacfb126aa1d7b42bfa5891189dfe0af8547aa47bffa22ef23d39b0190', '{"at":"2027-01-04T10:44:12.588793Z","amount":{"usd":"0","tool_calls":1},"run_id":"finished"}', '651f34f5ca75f6f44cfbbcaea984d9d1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (33, '', '@run/finished', 12, 'evt_37e666e1c6dd63a7da6d9e05', 1799059452589159, 'tool.started', 1, NULL, 'finished', NULL, 'finished', 'finished', '0badd01ee1545e804cba7759772427817f24d3a05b5dbd0f84d213ca70d510ef', '{"tool_call_id":"m1-t1","name":"refund","once":true}', 'f9c4c6a29e97a227087dd034bc8f3ab6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (34, '', '@budget/team', 11, 'evt_da86b4560c89d4d5b09455bc', 1799059452591473, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, 'acc00caf9eac9ba0390e8f3a0e9528d86e06d235931753b8a8d06e230006b47c', '{"at":"2027-01-04T10:44:12.590851Z","hold_id":"finished/m2","input_tokens":164,"granted_output":16384,"run_id":"finished","model":"scripted:script"}', 'faab183e6612650a5eec6c7e57a64716', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (35, '', '@budget/team', 12, 'evt_086dbf64c4ba6b02e94a53d6', 1799059452591473, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, '2c3f6d8ea6f717beb6c64897a3842800a3e92801ce70285afd3554eee27ead87', '{"at":"2027-01-04T10:44:12.590851Z","hold_id":"finished/m2","held":{"amount":{"usd":"0.164168","calls":1,"input_tokens":164,"cached_input_tokens":164,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-04T11:44:12.590851Z","run_id":"finished","model":"scripted:script","price":{"input":"2","output":"10"}}}', '654b9d7bbb642cdb6be586be21323e43', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (36, '', '@run/finished', 13, 'evt_92fa6e7a240c1e124914b7da', 1799059452591308, 'tool.returned', 1, NULL, 'finished', NULL, 'finished', 'finished', '845146abb57a4292c9cb47b168e7910a2ca1976e57de4325516ab65f6bb1d59c', '{"tool_call_id":"m1-t1","result":"Order 7 is refunded."}', '05f2b4ea73015bec326d9fac59884f80', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (37, '', '@run/finished', 14, 'evt_eceeb31f00ad4a6110a86817', 1799059452591308, 'model.requested', 1, NULL, 'finished', NULL, 'finished', 'finished', 'f64ada54776defde3e5dba5385d77973500d8773d82d0ba9f4a7b99643c0a879', '{"model_call_id":"m2","forecast":{"input_tokens":164,"price":{"input":"2","output":"10"}}}', '1a68e536d05034a676ee14fcc1b98000', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (64, '', '@thread/chat', 4, 'evt_7392708dcb871c0152c6caa4', 1799059452650390, 'thread.runs_excluded', 1, NULL, NULL, NULL, NULL, 'chat', '91dc7d4354ad8ac6c43a73790ac5f956542fdf58df8fc57f9b9a8917f09a50b4', '{"run_ids":["erased"]}', '7959282bad1414ff9c574df92fc64afb', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (38, '', '@budget/team', 13, 'evt_5603ea10c6edf9e8217f006e', 1799059452593359, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '295bcf39274e6bda8467fb46d0031c0442b0e7b7b84b4d7b8b73c91b00d513d8', '{"at":"2027-01-04T10:44:12.592820Z","amount":{"usd":"0.00008","calls":1,"input_tokens":15,"output_tokens":5},"hold_id":"finished/m2","cost":{"usd":"0.00008","source":"override"},"run_id":"finished","model":"scripted:script"}', 'c7c0e2246173eb845a70413e079e9b2d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (39, '', '@budget/team', 14, 'evt_26bd0e23b90c283851013133', 1799059452593359, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, 'f755ea50ec4d22abb0726b8c572cf88b06abdc78e07bfc3b49a52d38ac65987f', '{"at":"2027-01-04T10:44:12.592820Z","hold_id":"finished/m2","refund":{"usd":"0.164088","input_tokens":149,"cached_input_tokens":164,"output_tokens":16379,"reasoning_tokens":16384},"overrun":{"usd":"0"},"run_id":"finished","model":"scripted:script"}', 'bd58e138856839f2997bdb3299de239e', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (40, '', '@run/finished', 15, 'evt_c8592eb7f1ad8b798a9bd011', 1799059452593234, 'model.text', 1, NULL, 'finished', NULL, 'finished', 'finished', 'ffdc86d1cb6e04eed068d34cbd5e8c990ed8fa77ddbae556ef5f9ba31801657f', '{"model_call_id":"m2","text":"Order 7 is refunded."}', '7a7642b94cfbc03d2caf8d80aa8a0fdb', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (41, '', '@run/finished', 16, 'evt_7284dd4e80885d70503d5927', 1799059452593234, 'model.replied', 1, NULL, 'finished', NULL, 'finished', 'finished', '7242b65f49b4587ce392864c156b0ee15aa67ba0e0e1d6c81c54a5ccbf7cb4db', '{"model_call_id":"m2","reply":{"type":"reply","parts":[{"type":"text","text":"Order 7 is refunded."}]},"usage":{"input_tokens":15,"output_tokens":5},"cost":{"usd":"0.00008","source":"override"},"model":"scripted:script"}', '1ac07d5d34872c6b455e0940738f4609', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (42, '', '@run/finished', 17, 'evt_7ae69d45d612f8f3ca7d0022', 1799059452593234, 'run.completed', 1, NULL, 'finished', NULL, 'finished', 'finished', '0c608e5498ca095bb181d0a4ef576becc452c3a985740a193223df33ae76909d', '{"output":"Order 7 is refunded.","at":"2027-01-04T10:44:12.590628Z"}', 'e1e78137fdce435ab0b1c3f76cfc4fb8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (43, '', '@task/ship-7', 1, 'evt_1836a5830c1fd7047533df44', 1799059452595201, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, '947307a5caedc85deb45e70f546424a358bdeebe728ba78c0201df7b78ba1f8b', '{"at":"2027-01-04T10:44:12.594910Z","task_id":"ship-7","kind":"ship","attempts":1,"backoff":1.0,"takeovers":5,"input":{"order":7}}', 'dd948dfc57a60437b31bdaaa99ee704b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (44, '', '@board/paused', 1, 'evt_1c7c28b18c8464968f891eb3', 1799059452597619, 'board.opened', 1, NULL, NULL, NULL, NULL, 'paused', '7e530791f8986f5203aaabc406a3206c26eb327905c1eb650c68f5761e7a6d1b', '{"at":"2027-01-04T10:44:12.597295Z","by":null,"thread_id":"paused","root_id":null}', 'a01ef5580cda115b8c3fc484915c251b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (45, '', '@board/paused', 2, 'evt_58f3080bb3d18f151afaa6c6', 1799059452597619, 'board.card_added', 1, NULL, NULL, NULL, NULL, 'paused', '6eba40282bc5dc161960d70f9b5e6ee57b900ee9a9e5f43ac125f74a92b0bd6c', '{"at":"2027-01-04T10:44:12.597295Z","by":null,"card_id":"task-1","changes":{"title":"Write the report"}}', '978342b0bbae72e9eebd1244782e602d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (65, '', '@run/cb54417ae6723532', 1, 'evt_4233ce695425cccee4ef31b8', 1799059452657778, 'run.started', 1, NULL, 'cb54417ae6723532', NULL, 'cb54417ae6723532', 'trimmed', '31164dc8527788644c1c0052b5d9a85246fc9d89cef9cd2bc14b735fd786f167', '{"run_id":"cb54417ae6723532","agent":"chat","input":"a","at":"2027-01-04T10:44:12.657486Z","root_id":"cb54417ae6723532","thread_id":"trimmed","access":{}}', '212d1265f77d5f60db343e0dcba8d921', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (66, '', '@run/cb54417ae6723532', 2, 'evt_d2499eb3fd959581d7f8f03a', 1799059452657778, 'run.taken', 1, NULL, 'cb54417ae6723532', NULL, 'cb54417ae6723532', 'trimmed', '1c5708f8c93a2d140020fd8a91332dbcd3cc72ad17455a425406d0e328648dec', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:44:42.657486Z","at":"2027-01-04T10:44:12.657486Z"}', '10ca92798eece14c31f870f3b9dd77a9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (48, '', '@thread/chat', 1, 'evt_57befd16966709345f724915', 1799059452599811, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'chat', '32d1fc3ab6ad638d5002a3b05969df43624a57ad9e872d94976cc3b0fcb1d61d', '{"thread_id":"chat","run_id":"erased"}', '56eb81029347044642fe9a13e83602d4', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (67, '', '@thread/trimmed', 1, 'evt_f85b077800bff3aba0ce237f', 1799059452657734, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'trimmed', '9142af68799e33c4ef6185b44e3e0890a5a3f4617cee9e9582fb0e83d2fb1ace', '{"thread_id":"trimmed","run_id":"cb54417ae6723532"}', '583bba6d98f2df3ba77a5bb0c90b77e7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (68, '', '@run/cb54417ae6723532', 3, 'evt_88465bbbfd23c1262c8a3824', 1799059452660574, 'run.setup_changed', 1, NULL, 'cb54417ae6723532', NULL, 'cb54417ae6723532', 'trimmed', '56cd456e6a81ba5e978cdae95297a643ebcc7338f98abae8a9eb89761123bbb8', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '437bff94338f752ecfdcc551c6f2518f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (69, '', '@run/cb54417ae6723532', 4, 'evt_1e9fecf7c76b44c24ad73bd5', 1799059452660574, 'model.requested', 1, NULL, 'cb54417ae6723532', NULL, 'cb54417ae6723532', 'trimmed', '0b3ad4b67d716fc01e4008307d2e56d97468cdcc9d5fcd87d9c06bfdcc45ff75', '{"model_call_id":"m1","forecast":{"input_tokens":24,"price":{"input":"0","output":"0"}}}', 'cb3398ea2d552e6a7eb6c2971d17e5cf', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (70, '', '@run/cb54417ae6723532', 5, 'evt_0b8c7421873bb16873216153', 1799059452662164, 'model.text', 1, NULL, 'cb54417ae6723532', NULL, 'cb54417ae6723532', 'trimmed', '16eff07791dcd0ea28ce094b6e2a497a377b06c4e2d4af5429ea5ed5ecf709f1', '{"model_call_id":"m1","text":"I have read 1."}', '1ff3d2b839c3bda92ee1381c256fc1e8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (81, '', '@run/13a24a8daeda27ee', 8, 'evt_f9b728623b16d2fe6664f8aa', 1799059452668640, 'run.completed', 1, NULL, '13a24a8daeda27ee', NULL, '13a24a8daeda27ee', 'trimmed', 'bd5a125ab3965aeb80faee21912c380a17930a00e2668676f2d7b49099076264', '{"output":"I have read 3.","at":"2027-01-04T10:44:12.667314Z"}', '274b6195533877cca9c7772d4dbf7ca7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (54, '', '@run/kept', 1, 'evt_73423fe484ce94b9fb29bdf5', 1799059452620010, 'run.started', 1, NULL, 'kept', NULL, 'kept', 'chat', 'd95c16dd4a0e35cd1502c63e9618d21555336688dc047dd408240b203ee5d04a', '{"run_id":"kept","agent":"chat","input":"kept","at":"2027-01-04T10:44:12.619688Z","root_id":"kept","thread_id":"chat","follows":"erased","access":{},"files":[{"media_type":"application/pdf","data":"JVBERi0xLjc=","size":8}]}', '858bfa20a48c11d0c6c2d66f48984038', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (55, '', '@run/kept', 2, 'evt_29d283c7a96eef7b6e78b78c', 1799059452620010, 'run.taken', 1, NULL, 'kept', NULL, 'kept', 'chat', '06fa66016f8ac3999801fcc286d447154c8a0a0d2db4250468adc864d370634f', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:44:42.619688Z","at":"2027-01-04T10:44:12.619688Z"}', '5b06781e6747269011c4da3daa9aab01', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (56, '', '@thread/chat', 2, 'evt_e7ba1f3f5e8d2466e2eb3ff1', 1799059452619948, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'chat', '3a6dc04d132b24fc234e25a1eb4d221be090deec471ef72ec83c4cdff5428ade', '{"thread_id":"chat","run_id":"kept"}', '25e66aa330c3298a13769f0076da494a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (57, '', '@run/kept', 3, 'evt_a728bbd85f39c78d157f351d', 1799059452621408, 'run.setup_changed', 1, NULL, 'kept', NULL, 'kept', 'chat', '2671994ce9ac180f00400972b4901fc4b80eec02bc0a54a16694c70ca5ac9f48', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '53928b82180cf2001e7d2ca89437eadb', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (58, '', '@run/kept', 4, 'evt_976da5df16836f1fe7783771', 1799059452621408, 'model.requested', 1, NULL, 'kept', NULL, 'kept', 'chat', '4a113a06b31bfa64a410a8520a3dcfd6c79dda722eec7a05333a6f298b02bf9a', '{"model_call_id":"m1","forecast":{"input_tokens":5057,"price":{"input":"0","output":"0"}}}', 'ebd55716e22d1de2ca2a9e160149d658', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (59, '', '@run/kept', 5, 'evt_50323419e1b293a988820cda', 1799059452622956, 'model.text', 1, NULL, 'kept', NULL, 'kept', 'chat', 'bd3f1c8653a5686f0c7fb5f2e154deb9cf906130214ccfde340df273947b551c', '{"model_call_id":"m1","text":"I have read 3."}', '5c9e3c2c21dc3b7db457a5d9234d4d39', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (60, '', '@run/kept', 6, 'evt_9998aa28081801b72d4919f6', 1799059452622956, 'model.replied', 1, NULL, 'kept', NULL, 'kept', 'chat', '3849ecaa17c4e7cdca7e8daeae587f91d5d056aeb1072a4b90ce4d6a0a7422e8', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 3."}]},"usage":{"input_tokens":6,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', 'e66179f7a65192541291b8ab285d05c1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (61, '', '@run/kept', 7, 'evt_2a234cfad79e513ecb0ce54f', 1799059452622956, 'run.completed', 1, NULL, 'kept', NULL, 'kept', 'chat', '97fd7584e0f22b78265945575d9023a94ed616330631c89fd885d00281dce4e8', '{"output":"I have read 3.","at":"2027-01-04T10:44:12.621447Z"}', 'efbc37bf13a2934862846984c6321515', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (62, '', '@run/erased', 8, 'evt_51df82c9e1b27150e820589d', 1799059452634021, 'stream.erased', 1, NULL, 'erased', NULL, 'erased', 'chat', 'c32f5ca4e0c930221fabae697830103dc6f9e6409b31eb88491dca346e54e216', '{"dropped":[[1,7]],"state":"{\"id\":\"erased\",\"agent\":\"chat\",\"status\":\"completed\",\"root_id\":\"erased\",\"thread_id\":\"chat\",\"model\":\"scripted:script\",\"model_calls\":1,\"usage\":{\"input_tokens\":2,\"output_tokens\":4},\"cost\":\"0\",\"error\":{\"kind\":\"erased\",\"message\":\"Its content was erased.\"},\"started_at\":\"2027-01-04T10:44:12.599539Z\",\"ended_at\":\"2027-01-04T10:44:12.607203Z\",\"fence\":1}","spent":{"6":["scripted:script",{"reported":{"usd":"0","calls":1,"input_tokens":2,"output_tokens":4},"usage":{"input_tokens":2,"output_tokens":4}}]},"signature":"693a48b9d5631501fa1ad3b34a15e5ebc6d643d2b1edf62cf8d14df2fb7a84ddfeb4925799bc332cfe3ef5f6eb64e5c4ee7977c10d8e6d514e1a880dc954a807"}', 'f9b58106eb760b4e565ea9e543c49436', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (63, '', '@thread/chat', 3, 'evt_5ca59f2c77634221338d0102', 1799059452634061, 'thread.run_erased', 1, NULL, NULL, NULL, NULL, 'chat', '415edbc6f067be47ab07dc15218cf653e504aa9857e358220881bed950032b34', '{"run_id":"erased"}', '3bc5e1736ac4b975b0d47f4346651763', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (46, '', '@run/erased', 1, 'evt_1bdba77075f683f7e882e680', 1799059452599852, 'run.started', 1, NULL, 'erased', NULL, 'erased', 'chat', 'ce086bcb2efb19529a72016b9f41eea28ba38abc91ac66710ffb81778d35ff37', NULL, NULL, NULL, '5d392147320962001b54a3ad4e895d083e6da4beb3a0d15dd4c32a96f5505258');
INSERT INTO public.eventstore_events VALUES (47, '', '@run/erased', 2, 'evt_45d129e7fc21b06a79d6fe49', 1799059452599852, 'run.taken', 1, NULL, 'erased', NULL, 'erased', 'chat', 'c03c43ea9d755ec54c4859a86d04a6393e827241e8ce0d9940f97a20697f18b9', NULL, NULL, NULL, 'fe217479e74f9cb21cb0accd37e7548a09df86cba600dddcee7ffed02faff7ca');
INSERT INTO public.eventstore_events VALUES (49, '', '@run/erased', 3, 'evt_b44fd128fb0ac563ad2f1247', 1799059452601251, 'run.setup_changed', 1, NULL, 'erased', NULL, 'erased', 'chat', '659307ad1cd17383dc782024408efe9580eff04499d39ffa653c83e75e8b2443', NULL, NULL, NULL, '22418597e96714e7261a5f114fc2ad04e45dbdb867b7ceac9a8953552b641eed');
INSERT INTO public.eventstore_events VALUES (50, '', '@run/erased', 4, 'evt_a30fbce8fac632021921bfb0', 1799059452601251, 'model.requested', 1, NULL, 'erased', NULL, 'erased', 'chat', 'ca10f5ea89f546841eb70ab53e01dc1e06d9bd246f4b9b73d4017fba2d6a6712', NULL, NULL, NULL, 'a9c583d66c8c775aee25c3ae735181526f665e64bef5be2a51cce68bb27af907');
INSERT INTO public.eventstore_events VALUES (51, '', '@run/erased', 5, 'evt_5c937e39f3b0359e8209c508', 1799059452608708, 'model.text', 1, NULL, 'erased', NULL, 'erased', 'chat', 'b3dadc5d3eb063c0d1d166441d98c80ba9001e1b87383c14e9c5ec91e465fb3b', NULL, NULL, NULL, '37de9ea93f16852e824403ee14cce4e87960370b9cda263c1bba4574c1347691');
INSERT INTO public.eventstore_events VALUES (52, '', '@run/erased', 6, 'evt_1616575a90de2f8b5fc3d615', 1799059452608708, 'model.replied', 1, NULL, 'erased', NULL, 'erased', 'chat', 'c773f149a0cf1bd8c6b1f1d0c90d5d082ea8c900baea2373266601cbdebaa5db', NULL, NULL, NULL, '28a3b42ba6659464eddb3b059c92c2c3165ed607b25842d008b4d76efa38e856');
INSERT INTO public.eventstore_events VALUES (53, '', '@run/erased', 7, 'evt_b0a47558f2e30cf2a12b8947', 1799059452608708, 'run.completed', 1, NULL, 'erased', NULL, 'erased', 'chat', '50778f5665493060f6cd4347d61175e8754b8d77b7d8ea9ed2b4480fb2bc119c', NULL, NULL, NULL, '8e387140cc6f1b7d223d088b43fadb64e316843e130336fc0fe5417c85670c76');
INSERT INTO public.eventstore_events VALUES (71, '', '@run/cb54417ae6723532', 6, 'evt_dfcb16c7208aca730440c958', 1799059452662164, 'model.replied', 1, NULL, 'cb54417ae6723532', NULL, 'cb54417ae6723532', 'trimmed', 'b124cf20138555a10ba83ccd1891f0ff345fbafce30a64b9d0f2118936bec01d', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 1."}]},"usage":{"input_tokens":1,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', 'c239a6ced358bb007e2a3d81e16b59c5', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (72, '', '@run/cb54417ae6723532', 7, 'evt_daf1e0570601f7f2c1b8fd42', 1799059452662164, 'run.completed', 1, NULL, 'cb54417ae6723532', NULL, 'cb54417ae6723532', 'trimmed', 'c3e9ea1b33f79e8cc91fb5a5550fa8d0092f1fecfab03f94d18c230c6de081b5', '{"output":"I have read 1.","at":"2027-01-04T10:44:12.659317Z"}', '9a2bb6f7f3198e3ffcbffd9b9a009c8b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (73, '', '@run/13a24a8daeda27ee', 1, 'evt_262c15ad7afc1f83e3d29ba6', 1799059452665855, 'run.started', 1, NULL, '13a24a8daeda27ee', NULL, '13a24a8daeda27ee', 'trimmed', 'd1274ebb414682ed8e877ecfd44779a0ca412b3835fc9384b67b44a2d4341b42', '{"run_id":"13a24a8daeda27ee","agent":"chat","input":"b","at":"2027-01-04T10:44:12.665581Z","root_id":"13a24a8daeda27ee","thread_id":"trimmed","follows":"cb54417ae6723532","access":{}}', '78943361054f7bb830e80f02c67c9923', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (74, '', '@run/13a24a8daeda27ee', 2, 'evt_373bcee946094831427c8918', 1799059452665855, 'run.taken', 1, NULL, '13a24a8daeda27ee', NULL, '13a24a8daeda27ee', 'trimmed', 'd8dc573f368eff8a6b73ba9745322ed19fa00d0cb176f78190152d356ace9935', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:44:42.665581Z","at":"2027-01-04T10:44:12.665581Z"}', '3fdacbec07fedb8da418e26ad2f1a60e', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (75, '', '@thread/trimmed', 2, 'evt_16f7f7ca80760da2294da0b0', 1799059452665819, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'trimmed', '0bb08a27442ddbe3a2000436bf061974a221b6d01e0d5cead5f5d75258e30fb7', '{"thread_id":"trimmed","run_id":"13a24a8daeda27ee"}', '1b67ae55f47211e4ce0d82f57ea5a757', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (76, '', '@run/13a24a8daeda27ee', 3, 'evt_99f3ccbfeb4a854971fcbf41', 1799059452667173, 'run.context_trimmed', 1, NULL, '13a24a8daeda27ee', NULL, '13a24a8daeda27ee', 'trimmed', '7f68c5ce4810b0744fc748e2c69dac16453f306b3106ae7060c23951f21f7217', '{"dropped":1,"summary":"Earlier.","cut":{"runs_back":1,"dropped":1,"earlier_turns":1}}', '96cee5d19bcebc518c25f7c32070d753', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (77, '', '@run/13a24a8daeda27ee', 4, 'evt_f97fa265f317a793f8e51923', 1799059452667173, 'run.setup_changed', 1, NULL, '13a24a8daeda27ee', NULL, '13a24a8daeda27ee', 'trimmed', '8153d3d640c89f103ede8d721812e033043d607f9c6f236c08be964565a0c1ea', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '0fb9c8481cff64edcba3f0ec9ab68cb7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (78, '', '@run/13a24a8daeda27ee', 5, 'evt_2c202329d1cb483bf0c60258', 1799059452667173, 'model.requested', 1, NULL, '13a24a8daeda27ee', NULL, '13a24a8daeda27ee', 'trimmed', 'e5f636049182cf551b82598c32a94cc642f0a23cc0162e32dca040ca961f080a', '{"model_call_id":"m1","forecast":{"input_tokens":57,"price":{"input":"0","output":"0"}}}', '351972bcd9f4d4820804ddc23e54d397', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (79, '', '@run/13a24a8daeda27ee', 6, 'evt_f6ac831ec317e1721bdec637', 1799059452668640, 'model.text', 1, NULL, '13a24a8daeda27ee', NULL, '13a24a8daeda27ee', 'trimmed', '7f808c2a0acf4c76404a2335e9669998e99df8128892705efb92bbc423cc162e', '{"model_call_id":"m1","text":"I have read 3."}', 'c14e98b546f2b8ff61c4e7fd364fb182', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (80, '', '@run/13a24a8daeda27ee', 7, 'evt_48ffb84172672b966b783427', 1799059452668640, 'model.replied', 1, NULL, '13a24a8daeda27ee', NULL, '13a24a8daeda27ee', 'trimmed', '0d6cf34d8979e257f5e220c89f35e32aaa674f2f141ec42a48e48d96e7cf94dc', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 3."}]},"usage":{"input_tokens":6,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', '88b160c57f7bc7416c9b81e2d1dcb3e2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (82, '', '@run/2755dbd5268db9a5', 1, 'evt_721f3478ad61d08ae7a52d3a', 1799059452672246, 'run.started', 1, NULL, '2755dbd5268db9a5', NULL, '2755dbd5268db9a5', 'trimmed', 'e62102ee25f10e8c323efbac755507f90df087bef932523db602faa5e0d2296c', '{"run_id":"2755dbd5268db9a5","agent":"chat","input":"c","at":"2027-01-04T10:44:12.671972Z","root_id":"2755dbd5268db9a5","thread_id":"trimmed","follows":"13a24a8daeda27ee","access":{}}', 'c10fcaa4d8e65751fe6efe694e437293', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (83, '', '@run/2755dbd5268db9a5', 2, 'evt_9b3ef2fcb081ab8274d3bffb', 1799059452672246, 'run.taken', 1, NULL, '2755dbd5268db9a5', NULL, '2755dbd5268db9a5', 'trimmed', '0f328575af72d9f8b62860ad22e6318bfb55afe781aa8b00d9cae9dcfb869036', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:44:42.671972Z","at":"2027-01-04T10:44:12.671972Z"}', '9568a41cf7ecf696eb2d9401416f292a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (84, '', '@thread/trimmed', 3, 'evt_a0cbafcdb24cce0a471717d4', 1799059452672209, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'trimmed', '40cfdba3949daa03f082adc9ae0de800eef86ebad5b52d1fbcd803e0ecf5c817', '{"thread_id":"trimmed","run_id":"2755dbd5268db9a5"}', 'f8b1b4a0dab0a778faaf8d23eecb29bd', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (85, '', '@run/2755dbd5268db9a5', 3, 'evt_aaf195f135acd6fddebcbd50', 1799059452673559, 'run.context_trimmed', 1, NULL, '2755dbd5268db9a5', NULL, '2755dbd5268db9a5', 'trimmed', '00af51827b90102da0b3926d48a68da535545cb12bb6e71ee36a1c87fd8db447', '{"dropped":3,"summary":"Earlier.","cut":{"runs_back":1,"dropped":1,"earlier_turns":2}}', '5423cafdb2e3e36836d07d7c056c7e93', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (86, '', '@run/2755dbd5268db9a5', 4, 'evt_d9e8b2ac8df41647eca0d32f', 1799059452673559, 'run.setup_changed', 1, NULL, '2755dbd5268db9a5', NULL, '2755dbd5268db9a5', 'trimmed', '1b18a192f9a18559bb4f60c376ec69c4c320317b080a2d2e0ed65f57a1f77823', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '88e71b4a510f2bd939a40858aef6a3a0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (87, '', '@run/2755dbd5268db9a5', 5, 'evt_110365e22934b0d6ffd6292a', 1799059452673559, 'model.requested', 1, NULL, '2755dbd5268db9a5', NULL, '2755dbd5268db9a5', 'trimmed', '458574c4c54aa5b3a34fe04967b7fd24f18dfa715b9867abf8222b7b7675bd0f', '{"model_call_id":"m1","forecast":{"input_tokens":57,"price":{"input":"0","output":"0"}}}', '3bb7ed12a2ea7014da4527318e2e5717', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (88, '', '@run/2755dbd5268db9a5', 6, 'evt_cbd3139bd44f643308940788', 1799059452675039, 'model.text', 1, NULL, '2755dbd5268db9a5', NULL, '2755dbd5268db9a5', 'trimmed', '91d784115ee4f882d127dc9ff44790fc625cfd5b36e444aa13665eebac220192', '{"model_call_id":"m1","text":"I have read 3."}', '18503659be13727f32db75921f74edf5', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (89, '', '@run/2755dbd5268db9a5', 7, 'evt_d6f67582e731bb904665c9cd', 1799059452675039, 'model.replied', 1, NULL, '2755dbd5268db9a5', NULL, '2755dbd5268db9a5', 'trimmed', '67eb2085ddc2ff30b372d320e4b6e9d95bdba87bfde6d004c375724ce242150f', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"I have read 3."}]},"usage":{"input_tokens":6,"output_tokens":4},"cost":{"usd":"0","source":"override"},"model":"scripted:script"}', '4d4b6fb8152947bd92c48244ad5fe4ca', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (90, '', '@run/2755dbd5268db9a5', 8, 'evt_af56235f2f5136de8f6b8523', 1799059452675039, 'run.completed', 1, NULL, '2755dbd5268db9a5', NULL, '2755dbd5268db9a5', 'trimmed', '0422f5790291b54ff44587eb66d94c31590d0a1c471299a58e3739c9579d3f4b', '{"output":"I have read 3.","at":"2027-01-04T10:44:12.673716Z"}', '45c6d6fa6f69263f48f47e4e5dc5bccf', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (91, '', '@run/retried', 1, 'evt_49927f65db816e28db88dbfc', 1799059452677148, 'run.started', 1, NULL, 'retried', NULL, 'retried', NULL, 'c55ee422bc52b1471ab8bc7000c79192046a900e6b9cf27f1c8a1b141bcd1b5a', '{"run_id":"retried","agent":"down","input":"Go.","at":"2027-01-04T10:44:12.676901Z","root_id":"retried","access":{}}', '4567f355a891bfabc2dc31c7d4694f02', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (92, '', '@run/retried', 2, 'evt_c5720418d63a5ac6c2ef0734', 1799059452677148, 'run.taken', 1, NULL, 'retried', NULL, 'retried', NULL, '83c9d16ff6bc3c384ceebc3bd680e372db44fa5317c460dcec65087879439302', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:44:42.676901Z","at":"2027-01-04T10:44:12.676901Z"}', '8c90a8feb5f322e6984e698a263d4052', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (93, '', '@run/retried', 3, 'evt_48a657028abe76b4558b8911', 1799059452678512, 'run.setup_changed', 1, NULL, 'retried', NULL, 'retried', NULL, '41c3f32050332fb2b170eafc474bc1c2193d3c68b0dbc2b0f103965b8aaf00ce', '{"setup":{"model":{"vendor":"scripted","name":"script"}}}', '743a316f8e3a502d29afd543bc4c09d9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (94, '', '@run/retried', 4, 'evt_d63d488f71a89d1f33f78c53', 1799059452678512, 'model.requested', 1, NULL, 'retried', NULL, 'retried', NULL, '6853f1dca13f1669ae05b8de066a9a6cd1a0e3da674393f8a122934b41553410', '{"model_call_id":"m1","forecast":{"input_tokens":24,"price":{"input":"0","output":"0"}}}', 'be38e9d7fcb09127eeaaf7e2a28529f3', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (95, '', '@run/retried', 5, 'evt_c8ab84928cc061bda559ddd0', 1799059452680017, 'model.failed', 1, NULL, 'retried', NULL, 'retried', NULL, 'c803039a46180bc90c53f471f6ac6263f98ea0e1e89dfe1d7f0d26057e746f33', '{"model_call_id":"m1","error":{"kind":"provider_error","message":"Down.","status":503},"partial":{"type":"reply"},"usage":{},"model":"scripted:script"}', '967987f9ce2b80b25580ace31ace3b57', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (96, '', '@run/retried', 6, 'evt_788c9c97006dfb9492f4adc0', 1799059452680017, 'run.failed', 1, NULL, 'retried', NULL, 'retried', NULL, '7a8d232c1f17bfaa2ddb846b6c377e836fa9a6cde12a14991c693e57799b455b', '{"error":{"kind":"provider_error","message":"Down.","status":503},"at":"2027-01-04T10:44:12.678558Z"}', 'a27b4fdcb4e771f45de76b0c34d642d0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (97, '', '@run/68f7f08ce7929909', 1, 'evt_76fd8336dbdf8200a9cfc0a2', 1799059452687955, 'run.started', 1, NULL, '68f7f08ce7929909', NULL, '68f7f08ce7929909', NULL, 'c8eb2402097b560eff9e6a7c7a2a80ac4dd02677f131b95527a8f1e01a1347b2', '{"run_id":"68f7f08ce7929909","agent":"chat","input":"And then?","at":"2027-01-04T10:44:12.687776Z","root_id":"68f7f08ce7929909","follows":"retried","access":{}}', 'c15a9a0c3ef8ef694239795fecbee9ee', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (98, '', '@run/retried', 7, 'evt_75c76e1b3803cb3b71e9f8bc', 1799059452687917, 'run.followed', 1, NULL, 'retried', NULL, 'retried', NULL, '5d2e1ea1415eac431495bc9fc215ad4f254ef1cd63c9f0c5967b143f919abd6c', '{"run_id":"68f7f08ce7929909"}', 'ed3a6aecc3775352be4fe87878b3823f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (99, '', '@run/retried', 8, 'evt_d24bfbfcce00b4f08e987337', 1799059452694989, 'run.retried', 1, NULL, 'retried', NULL, 'retried', NULL, '7a4628c610770cac15b7136ed44e109ae97b72d88fb3d06466c732bf556cb32d', '{"at":"2027-01-04T10:44:12.694858Z"}', 'd96c42c65e2e889aaf79f2b05f12a071', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (100, '', '@board/large', 1, 'evt_d187e0f0c84712b4e4e6d65e', 1799059452697102, 'board.opened', 1, NULL, NULL, NULL, NULL, 'large', '432ca16775014432eda4b14618b029c647bd5d78c49e2238962d271acc342f8a', '{"at":"2027-01-04T10:44:12.696640Z","by":null,"thread_id":"large","root_id":null}', '3de321d1759c55b707cdb9eb84ee002d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (101, '', '@board/large', 2, 'evt_9816d77f224d105858147ed8', 1799059452697102, 'board.card_added', 1, NULL, NULL, NULL, NULL, 'large', 'c502ed4cb6c416af843a6293f7de210cc6a3583f363a0bfa56db20ea8d8370ed', '{"at":"2027-01-04T10:44:12.696640Z","by":null,"card_id":"task-1","changes":{"title":"Read the notes","notes":"They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long."}}', 'def87a87b16734ea47d801850e985f01', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (124, '', '@budget/empty', 2, 'evt_d0e896539da6625e9d1ab166', 1799059452748032, 'budget.blocked', 1, NULL, NULL, NULL, NULL, NULL, '89e9020bd5317d28920242f2be67fd9761e2ebaa00951f604e583a63114ff321', '{"at":"2027-01-04T10:44:12.747715Z","block":{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"},"hold_id":"broke/m1","run_id":"broke"}', 'ba6d53ae870077eb5ff5e968d56b9172', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (102, '', '@board/large', 3, 'evt_691c6fa9aa907d2829b514b9', 1799059452697102, 'board.saved', 1, NULL, NULL, NULL, NULL, 'large', 'e05decaa1b76e2740e0d23af46850ae9ed3f3ddc4c8be42c7c539c52a4bcc6d4', '{"version":3,"board":{"thread_id":"large","updated_at":"2027-01-04T10:44:12.696640Z","cards":{"task-1":{"id":"task-1","title":"Read the notes","notes":"They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long. They are long.","updatedAt":"2027-01-04T10:44:12.696640Z"}},"last_card":1}}', 'ddb024216faf6832192be65debd6b7e4', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (103, '', '@board/large', 4, 'evt_0e0c20309705e1bd67b88c2e', 1799059452701636, 'board.card_added', 1, NULL, NULL, NULL, NULL, 'large', 'cbcecd39dc5fc59799be342132d1355289fafb023944da5cf0d99503dbef2714', '{"at":"2027-01-04T10:44:12.701435Z","by":null,"card_id":"task-2","changes":{"title":"Sum them up"}}', '1a4eb4736405d76d99bf46575a3d8987', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (104, '', '@queue/mail', 1, 'evt_7ce12c3328312cb18d1cf26a', 1799059452703270, 'queue.set', 1, NULL, NULL, NULL, NULL, NULL, 'd0e365a3420c4377beb1ce67d72f04d23f172be30adaac0dc60af986917c98b6', '{"at":"2027-01-04T10:44:12.703154Z","name":"mail","concurrency":2,"starts":10,"per":60.0}', '5171acda7c7d95918b9d5ee9a5246fff', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (105, '', '@task/task_36bcd4ba81fd02d1e8d72289', 1, 'evt_ff405c2483b285e5d2a9130b', 1799059452704498, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, 'ab4abe3b1e49a19c54cac23a152708228f846be20691282d2d50f13004dc7887', '{"at":"2027-01-04T10:44:12.704155Z","task_id":"task_36bcd4ba81fd02d1e8d72289","kind":"mail","attempts":1,"backoff":1.0,"takeovers":5,"priority":5}', '6037195fd2e4a856f5b1734f3ae64c8d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (106, '', '@task/task_5348e1dfaa21c9b46dbdff5f', 1, 'evt_b760bddd0c9c54f1c0b0dabf', 1799059452704547, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, '8ccac44bbc5bb5531a19b21584f1981560c50fe6126d0475422518ec89b6bdf2', '{"at":"2027-01-04T10:44:12.704156Z","task_id":"task_5348e1dfaa21c9b46dbdff5f","kind":"mail","attempts":1,"backoff":1.0,"takeovers":5,"priority":5}', '1b78ab040af76fb9b1b2ae0643b23f2f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (107, '', '@queue/mail', 2, 'evt_a269c1efd0f67a74b26c15b4', 1799059452715913, 'queue.started', 1, NULL, NULL, NULL, NULL, NULL, 'eec9d70feec3bd4740fbf8e392be7bd0637769009c70472a01bbe179127df69c', '{"at":"2027-01-04T10:44:12.708436Z","kind":"task","count":1}', '11b58e2349ee48c33aec9072cb9b282d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (108, '', '@task/task_36bcd4ba81fd02d1e8d72289', 2, 'evt_8051e4431523690702ee9b1d', 1799059452715972, 'task.claimed', 1, NULL, NULL, NULL, NULL, NULL, '45610dca149ecbaa463a7951fe6623148a00612f679a05781ca09aa0f9939dd8', '{"at":"2027-01-04T10:44:12.708090Z","worker":"w1","number":1,"until":"2027-01-04T10:44:42.708090Z"}', '2f5e9fc201e09dbb2be26ffd7ff5cdc3', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (109, '', '@task/task_36bcd4ba81fd02d1e8d72289', 3, 'evt_f5b1475e4148eae60ebbe9cf', 1799059452718536, 'task.completed', 1, NULL, NULL, NULL, NULL, NULL, '7df17c5f53466559474076ef0b598a504c490c327f0bd3083e8b5d38f98a49e3', '{"at":"2027-01-04T10:44:12.718378Z"}', 'a599740f9d0ec0e80131a94f9138813f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (110, '', '@schedule/nightly', 1, 'evt_c6e34ef8d973923003d56415', 1799059452720242, 'schedule.set', 1, NULL, NULL, NULL, NULL, NULL, '098386ecc93f3b68f8d35207eb419d3f642d8398338a71351c6b1f0d30f1b152', '{"at":"2027-01-04T10:44:12.719987Z","name":"nightly","cron":"0 3 * * *","zone":"Europe/Berlin","next_at":"2027-01-05T02:00:00Z","task":"mail","input":{}}', 'c8059aa27855cc64e9e2cbb7c3a77c16', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (111, '', '@schedule/nightly', 2, 'evt_4e17cd96fb1c2605fd518713', 1799059452721922, 'schedule.paused', 1, NULL, NULL, NULL, NULL, NULL, '420d708dca5ea50923799a880e9353051a91ab5be32725fc899de59c8dfd2bc9', '{"at":"2027-01-04T10:44:12.721804Z"}', 'a839a174ebff6d55d5c6bc117bc51fec', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (112, '', '@run/signalled', 1, 'evt_ec75ee2d49ffabc30404c677', 1799059452723652, 'run.started', 1, NULL, 'signalled', NULL, 'signalled', NULL, 'b5b132b2868d93398a4730eb2a1f1bcd324072a905095b1e1dfe7075b9c0fcda', '{"run_id":"signalled","agent":"order","input":{},"at":"2027-01-04T10:44:12.723517Z","root_id":"signalled","access":{}}', '1d8479eb77fffe9379698ac15d8e7633', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (113, '', '@run/signalled', 2, 'once_8d2de76e3574fb1ee9be670595f72a6d', 1799059452726896, 'run.signal_sent', 1, NULL, 'signalled', NULL, 'signalled', NULL, '5f065211a969be997451e1a6093bcad0ee8a3c012660426893724b9ad357e319', '{"name":"paid","number":1,"at":"2027-01-04T10:44:12.726734Z","value":{"cents":3450},"id":"evt_81"}', '75ace0de9f63ec1ddf54371c524da6cc', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (114, '', '@run/signalled', 3, 'evt_a9e57569a177e6edb04f9191', 1799059452730131, 'run.taken', 1, NULL, 'signalled', NULL, 'signalled', NULL, '69ff395170f0d043f5701fd86b0f3691537d12906d073cc3f478c6f91ed654e1', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:44:42.729816Z","at":"2027-01-04T10:44:12.729816Z"}', 'a0d69b9e6b992a28fcded16338ec3534', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (115, '', '@run/signalled', 4, 'evt_47e1dafc52cccff8cf838303', 1799059452733297, 'graph.shape_changed', 1, NULL, 'signalled', NULL, 'signalled', NULL, 'c56cb23a460b837bf33a694836a7fa8359762866c275bc5f9880aecde663a864', '{"shape":{"nodes":["collect"],"edges":[{"source":"__start__","target":"collect"}]}}', '792a74946a9f09b0d3b053c033df60b8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (116, '', '@run/signalled', 5, 'evt_149de18d6fa348e637e434c6', 1799059452733297, 'graph.stepped', 1, NULL, 'signalled', NULL, 'signalled', NULL, 'f45f65a5b3b3e664385be286e0ea5c5a824f7228763e2157f91e3dabb030b5a4', '{"step":0,"next":["collect"]}', '5883019ca835bd5abeba8c49b6695036', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (117, '', '@run/signalled', 6, 'evt_8c0065c32c88b12e69314221', 1799059452735089, 'run.input_requested', 1, NULL, 'signalled', NULL, 'signalled', NULL, '767e597a75a1551907047121b4f66023e20a1535a322490b8c0a172f6fd017c1', '{"pending":{"id":"s1-collect:receive1-paid","kind":"signal","reason":"It waits for the signal ''paid''.","call_id":"s1-collect","asked_at":"2027-01-04T10:44:12.734757Z","signal":"paid"}}', 'd92275a0c689e120f9c3afc49ae52aa1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (118, '', '@run/signalled', 7, 'evt_868371e4b4ace37e80c3b8fa', 1799059452735089, 'run.wait_ended', 1, NULL, 'signalled', NULL, 'signalled', NULL, '1f94f728466e877d6ee3df45aa667702dc2270d2974d92d9f2adcd97e3c8eb05', '{"pending_id":"s1-collect:receive1-paid","at":"2027-01-04T10:44:12.733100Z","signal":1}', 'f5a79ff124324cab5de893c7413d4c7b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (119, '', '@run/signalled', 8, 'evt_69be26b39513cb14854fca2f', 1799059452736417, 'run.input_requested', 1, NULL, 'signalled', NULL, 'signalled', NULL, '032fc16250669dc2606c60ef8c834e0603583253acd3d1a3b96673c2e3ad2711', '{"pending":{"id":"s1-collect:receive1-delivered","kind":"signal","reason":"It waits for the signal ''delivered''.","call_id":"s1-collect","asked_at":"2027-01-04T10:44:12.736171Z","signal":"delivered"}}', '6b563b427c1a02353966e33746e93291', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (120, '', '@run/signalled', 9, 'evt_ad0a35a9b086ab05ff641e91', 1799059452742561, 'run.paused', 1, NULL, 'signalled', NULL, 'signalled', NULL, 'edcff6e839b77416c55f4aa6dec08f0f913421f993cdfa250b9ffa4fba1b5ad7', '{"at":"2027-01-04T10:44:12.740560Z"}', '232dfbbcfa826af1d46721136b014f22', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (121, '', '@budget/empty', 1, 'evt_5bf5632c4863a422f5d9e600', 1799059452744238, 'budget.opened', 1, NULL, NULL, NULL, NULL, NULL, 'ad7b10a253f11468484e85b121f7bfab2de4f41fd1d035a62be93070a603be54', '{"at":"2027-01-04T10:44:12.744054Z","account":"empty","budget":{"calls":0,"on_exhausted":"pause"}}', '7ff50032a63a8a7b6b10b653279274c0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (122, '', '@run/broke', 1, 'evt_1c5efbc8ee30b335fc22417d', 1799059452746252, 'run.started', 1, NULL, 'broke', NULL, 'broke', NULL, '2f317a25296a3b18b02b49f6238b592b0d2379dcd22b7a92d2220900d89f447e', '{"run_id":"broke","agent":"priced","input":"Go.","at":"2027-01-04T10:44:12.745977Z","root_id":"broke","access":{},"accounts":["empty"]}', '225215d46ec088674c9fbb22f005064d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (123, '', '@run/broke', 2, 'evt_ced3d21ffd0d058fa9c75f48', 1799059452746252, 'run.taken', 1, NULL, 'broke', NULL, 'broke', NULL, 'eae34d6fa1290396d790232c9fd184e093cafb5b23d250d06a6055c84d86c203', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:44:42.745977Z","at":"2027-01-04T10:44:12.745977Z"}', 'dfb7cb111db420f50ad08ec54901bd54', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (125, '', '@budget/empty', 3, 'evt_c8a18f5b20d43b2edc372880', 1799059452752852, 'budget.awaited', 1, NULL, NULL, NULL, NULL, NULL, '78e84165fe1842631a1632701c652b22a370f65c91783f24be803d9827bf6ccd', '{"at":"2027-01-04T10:44:12.752596Z","blocks":[{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}]}', 'fd7b0ebabf7c992e07f9b09859a6732c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (126, '', '@run/broke', 3, 'evt_dc69269cc5977304bb5a00b5', 1799059452750225, 'run.input_requested', 1, NULL, 'broke', NULL, 'broke', NULL, '5b1ceff383ea421be61ba905f70c07058f3b2f9f044fc9aedd54aa128c263c28', '{"pending":{"id":"budget","kind":"budget","reason":"The budget ''empty'' has 0 calls left, and this needs 1. Raise the limit with journal.budgets.update or `eventstore budget set`.","watch":{"stream":"@budget/empty","version":2,"wakes_on":"change","block":{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}},"asked_at":"2027-01-04T10:44:12.747658Z"}}', 'a9b380e808595ab488957dda9c8c0a63', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (127, '', '@run/broke', 4, 'evt_88abfeafbcd95144996a0277', 1799059452750225, 'run.paused', 1, NULL, 'broke', NULL, 'broke', NULL, '773b9f23aefbb2ecc87d322540ff0f1cd79542d40ee89b030057d6b414d9487d', '{"at":"2027-01-04T10:44:12.747796Z"}', 'e25e62f897d4235dd6c21537408fbeb0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (128, '', '@run/packing', 1, 'evt_7e5df0b9b21555c6cf9b3446', 1799059452756605, 'run.started', 1, NULL, 'packing', NULL, 'packing', NULL, 'f95d5540172422996d034b8466dcb5b19411c0d054637fc45b713fe73f273b50', '{"run_id":"packing","agent":"pack","input":[7],"at":"2027-01-04T10:44:12.756428Z","root_id":"packing","access":{}}', '74e408fe32bb10def54c8b66afd94204', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (129, '', '@run/packing', 2, 'evt_34205ec2a53c49efed296d97', 1799059452766795, 'run.taken', 1, NULL, 'packing', NULL, 'packing', NULL, 'c65aef8cb71008417b2f5d01ab4c239dd44cadf890bbf6b639485c6f493b7bb7', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:44:42.764578Z","at":"2027-01-04T10:44:12.764578Z"}', '316b5ccf37a15e7a43633f8793bd0de5', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (130, '', '@run/packing', 3, 'evt_56bfe06b7a750007f7447a9e', 1799059452775341, 'graph.shape_changed', 1, NULL, 'packing', NULL, 'packing', NULL, '0f4fd9c286b32e40f19eed5738e3c14189441835488a12eff3cc341211d596ea', '{"shape":{"nodes":["work"],"edges":[{"source":"__start__","target":"work","kind":"conditional"},{"source":"work","target":"__end__"}]}}', 'fa1368a3c77ed863b1761845dbefdc78', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (131, '', '@run/packing', 4, 'evt_eb212e346ec4ec8993911680', 1799059452775341, 'graph.stepped', 1, NULL, 'packing', NULL, 'packing', NULL, 'e3653170509eb65362ede13dd19332f26ae26d9f77a05c205969d4bc25c5dcba', '{"step":0,"next":[{"node":"work","item":7}]}', 'f3c7cefc6de638069561cf6b588b90fa', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (132, '', '@task/packing.s1.1-work.task1', 1, 'evt_9461970053cc4798547669d7', 1799059452782302, 'task.spawned', 1, NULL, NULL, 'packing', 'packing', NULL, '3203619bfdb9b75cacedd1cb5ddcdf9a9a911c3852a000398cdbe5c4dd975825', '{"at":"2027-01-04T10:44:12.782039Z","task_id":"packing.s1.1-work.task1","kind":"parcel","attempts":1,"backoff":1.0,"takeovers":5,"input":7,"parent_id":"packing","root_id":"packing","caller":"node"}', '25d54be84701d217547ebaae6f86b9bd', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (133, '', '@run/packing', 5, 'evt_1e3d6c290ccb6249c5b37886', 1799059453815588, 'run.input_requested', 1, NULL, 'packing', NULL, 'packing', NULL, 'f7e9e64a0b986c731d5363d7772a709cf1066f8f37ba26c502ffd9fff6c4abc8', '{"pending":{"id":"s1.1-work.task1","kind":"task","reason":"It waits for the task ''packing.s1.1-work.task1''.","call_id":"s1.1-work","watch":{"stream":"@task/packing.s1.1-work.task1","version":1,"wakes_on":"end","parked":true},"asked_at":"2027-01-04T10:44:13.813255Z"}}', 'bd127ab7e16cc89e741dfc2d9541099d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (134, '', '@run/packing', 6, 'evt_48a30cafe73a3eb71d4bf33a', 1799059453815588, 'run.paused', 1, NULL, 'packing', NULL, 'packing', NULL, '2385f58b8e3a1ad0257b14e3a382e2dcf2b185fcb51e649e3b8248d596b9d0d7', '{"at":"2027-01-04T10:44:13.813704Z"}', '5b9f5c15720a68911449525ca9606333', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (135, '', '@task/packing.s1.1-work.task1', 2, 'evt_8f9e174ee5f42d89d94b7a2c', 1799059453816544, 'task.awaited', 1, NULL, NULL, 'packing', 'packing', NULL, '1715a89fe03051d976de26728c04cf0122bfe8f743fd849955828ad7ede4463d', '{"at":"2027-01-04T10:44:13.816354Z"}', '305f690e2634d65d226d1728343832ea', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (136, '', '@task/early', 1, 'evt_a055486e43d13e98e33876fb', 1799059453821960, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, 'bd103c04d445eb78c6c47af038f5a6fe4f874af409c24330d39ee586009797fb', '{"at":"2027-01-04T10:44:13.821720Z","task_id":"early","kind":"ask","attempts":1,"backoff":1.0,"takeovers":5}', 'a8f8a61de1f735408e3a35623b78c49c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (137, '', '@task/early', 2, 'evt_4301b62047e860f572a9fad0', 1799059453824771, 'task.answer_kept', 1, NULL, NULL, NULL, NULL, NULL, 'cb6d7f920738615e37116e73fce55a1a10f282b134c160a522011767386aa6d6', '{"at":"2027-01-04T10:44:13.824544Z","answer":"Yes."}', '24936d8dac2bf3667f5d41decff85b67', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (138, '', '@task/early', 3, 'evt_6c51634015b82bb28ed2fc8a', 1799059453828852, 'task.claimed', 1, NULL, NULL, NULL, NULL, NULL, '0324c48b44e924cbd261af9977384759d33ae909aaefbf4d9d800e4221c8ffc2', '{"at":"2027-01-04T10:44:13.828607Z","worker":"w1","number":1,"until":"2027-01-04T10:44:43.828607Z"}', '7f983619d5deba767e7c393b71166661', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (139, '', '@task/early', 4, 'evt_fc3f65a97562a29f2e7cdecc', 1799059453831107, 'task.suspended', 1, NULL, NULL, NULL, NULL, NULL, '8ac1e4d7bd286e718e92a28aed6a26ccce680dd8ba8c74082b1fc6d1ceb0a67d', '{"at":"2027-01-04T10:44:13.830894Z","reason":"May I?"}', 'f28a4a80c33b2fdf848754743b9456c8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (140, '', '@task/early', 5, 'evt_cd82360a12bc707087f6f90c', 1799059453831107, 'task.woken', 1, NULL, NULL, NULL, NULL, NULL, '606910fa31defc7466392f10761a90728f0aace15b6ef80ec57b016f65f61e9e', '{"at":"2027-01-04T10:44:13.830894Z"}', 'ed71fc3f1d7d3e8f785b723ca62f0647', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (141, '', '@run/ebea521ddaa298b2', 1, 'evt_387351b118d6c2d0374a4977', 1799059453842041, 'run.started', 1, NULL, 'ebea521ddaa298b2', NULL, 'ebea521ddaa298b2', 'graph', '4480e3590f59caf552de865defbb43fe62d19240cbbcf6192004ccd08490d634', '{"run_id":"ebea521ddaa298b2","agent":"graph","input":"Refund order 7.","at":"2027-01-04T10:44:13.841495Z","root_id":"ebea521ddaa298b2","thread_id":"graph","labels":{"framework":"langgraph","driven_by":"framework"},"access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"langgraph"}', '7f6a74b0dff6fe12919b30d893b2d7cb', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (142, '', '@run/ebea521ddaa298b2', 2, 'evt_dd96701f7e8789bb6ec9cea0', 1799059453842041, 'run.taken', 1, NULL, 'ebea521ddaa298b2', NULL, 'ebea521ddaa298b2', 'graph', 'f5b496f777f518084ea51704fce45728e169268a78f7d4f6a9e5e06ebc4fe0d5', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:45:13.841725Z","at":"2027-01-04T10:44:13.841725Z"}', '9fdf6f5c4dd757acd2dd10f2bd4f5448', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (143, '', '@run/ebea521ddaa298b2', 3, 'evt_3a3ea29d5cf2829e8c4a7696', 1799059453842041, 'run.values_kept', 1, NULL, 'ebea521ddaa298b2', NULL, 'ebea521ddaa298b2', 'graph', '021eb1fd6619f9f16a0707b02f5d0a5fd94891cdc61bdee19c16a0c132128498', '{"call_id":"input","items":{"prompts":[{"input":{"messages":[{"$":"tuple","of":["user","Refund order 7."]}]},"metadata":{"thread_id":"graph"},"configurable":{"thread_id":"graph"},"at":{"$":"scalar","class":"datetime:datetime","of":"2027-01-04T10:44:13.837084Z"},"has_checkpointer":true,"is_sync":true}]}}', '30b002947d08e084806112b58c0bb782', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (144, '', '@thread/graph', 1, 'evt_84dc30d1a7afdcea6f4e60ac', 1799059453841964, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'graph', '73eed0e93abfc00397bee457018d3990822cc3533e394a229787358979fb168c', '{"thread_id":"graph","run_id":"ebea521ddaa298b2"}', 'e0b1b361bd4e43816b7ad154bb7e2c51', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (145, '', '@shelf/langgraph/graph', 1, 'evt_7d1c7d0c1460cdaf53cbb3ec', 1799059453847092, 'shelf.opened', 1, NULL, NULL, NULL, NULL, 'graph', 'b61fae07dd55c9573448f7a17ff93b7f511f59f0366490952bdcf998d6d589f3', '{"framework":"langgraph","thread_id":"graph"}', '60af22cfab7d2760289c2d9dada78b33', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (146, '', '@shelf/langgraph/graph', 2, 'evt_3a856176b8eea60cca31a6eb', 1799059453847092, 'shelf.subject_added', 1, NULL, NULL, NULL, NULL, 'graph', 'f0e206c71f2edf815443e8b83de460b7ad8b774c74929d1443595594bf7a3365', '{"subject":"c-12"}', 'c8aae711e4e4c7156b9fc51fc097976b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (147, '', '@shelf/langgraph/graph', 3, 'evt_562ed348efd5a0eba2c780b3', 1799059453847092, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', 'fcdf4533da6e9812bd12793b8b7f8b79c73c6b85663b5800a99176a01e5f3776', '{"items":{"prompts":[{"value":{"__start__":{"messages":[{"$object":5,"$of":["langchain_core.messages.human","HumanMessage",{"content":"Refund order 7.","additional_kwargs":{},"response_metadata":{},"type":"human","name":null,"id":"493b7eb7-f5ff-40a6-9a1d-d29ec629cd44"},"model_validate_json"]}]}}},{"checkpoint":["","1f2082bc-8449-690e-bfff-9ce0968ba1d4"],"parent_id":null,"body":"{\"v\": 4, \"ts\": \"2027-01-04T10:44:13.846132+00:00\", \"id\": \"1f2082bc-8449-690e-bfff-9ce0968ba1d4\", \"channel_values\": {}, \"channel_versions\": {\"__start__\": 1}, \"versions_seen\": {\"__input__\": {}}, \"updated_channels\": [\"__start__\"]}","metadata":{"source":"input","step":-1,"parents":{}},"channels":{"__start__":0}}]}}', 'ffb8a267194f06fb21e6541cddbad538', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (148, '', '@shelf/langgraph/graph', 4, 'evt_a7ba25798ffb46b3cb29880b', 1799059453850143, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', 'bafe89aa111094b8bd7ab9673bc5840a1667b0e9e65359e457be9d3d1b053f0c', '{"items":{"prompts":[{"value":{"messages":{"$object":5,"$of":["langchain_core.messages.human","HumanMessage",{"content":"Refund order 7.","additional_kwargs":{},"response_metadata":{},"type":"human","name":null,"id":"493b7eb7-f5ff-40a6-9a1d-d29ec629cd44"},"model_validate_json"]}}},{"list":[null,0,[2]]},{"write":["4d3a39c4-19df-dbb8-cec8-61ee9b101e96",0,"~__pregel_pull, __start__","messages",3],"of":["","1f2082bc-8449-690e-bfff-9ce0968ba1d4"]},{"value":{"branch:to:think":{"$format":"null","$data":"$bytes "}}},{"write":["4d3a39c4-19df-dbb8-cec8-61ee9b101e96",1,"~__pregel_pull, __start__","branch:to:think",5],"of":["","1f2082bc-8449-690e-bfff-9ce0968ba1d4"]}]}}', '4d9187576882d2e8beda8649459f209d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (149, '', '@shelf/langgraph/graph', 5, 'evt_6cf6c9406c6406368712ce2a', 1799059453857653, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '5de8db715aadd446b2942a3ea7b774f9633b9e5fcfe9e45ce9e3b0a922cc0e70', '{"items":{"prompts":[{"list":[null,0,[2]]},{"checkpoint":["","1f2082bc-8464-65da-8000-71a526593388"],"parent_id":"1f2082bc-8449-690e-bfff-9ce0968ba1d4","body":"{\"v\": 4, \"ts\": \"2027-01-04T10:44:13.857099+00:00\", \"id\": \"1f2082bc-8464-65da-8000-71a526593388\", \"channel_values\": {}, \"channel_versions\": {\"__start__\": 2, \"messages\": 2, \"branch:to:think\": 2}, \"versions_seen\": {\"__input__\": {}, \"__start__\": {\"__start__\": 1}}, \"updated_channels\": [\"branch:to:think\", \"messages\"]}","metadata":{"source":"loop","step":0,"parents":{}},"channels":{"messages":7,"branch:to:think":5}}]}}', 'e02e23a20b1ecbedaba327b6a0fafd14', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (150, '', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 1, 'evt_410c8759894fb1e8c4388e42', 1799059453861942, 'shelf.subject_added', 1, NULL, NULL, NULL, NULL, NULL, '93f7172b0ec5b8736856a2a81f6c1d016e2ef8b712acb597799840df1fed707f', '{"subject":"c-12"}', '732807fe9fb86017b2b11d764265d2d2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (151, '', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 2, 'evt_76eb36fcb00b4cc910c27946', 1799059453861942, 'memory_item.put', 1, NULL, NULL, NULL, NULL, NULL, '0ea84705a17009a9b8aac9e00ee2b72f86970db16a02df2a316842efdde2b89e', '{"items":{"prompts":[{"namespace":["users","c-12"],"value":{"drink":{"text":"Green tea"}}}]},"prefixes":["4f53cda18c2baa0c0354bb5f9a3ecbe5","ea4454264e268c19f19cc7845925b51e","5ab7ac9dd65169d67f35966f68679c8a"],"at":"2027-01-04T10:44:13.859599Z","thread_id":"graph"}', 'c81c6917b50f852b49ca4cff83761bf0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (152, '', '@run/ebea521ddaa298b2', 4, 'evt_b669b2b3c8211c4f351a246f', 1799059453866427, 'run.setup_changed', 1, NULL, 'ebea521ddaa298b2', NULL, 'ebea521ddaa298b2', 'graph', '8d194e335b710618bf54a274a7bc4a9661cb508d08490f7981239f7652bb0d6d', '{"setup":{"model":{"vendor":"fakelistchatmodel","name":"fake-list-chat-model"}}}', 'db894c92c0c14d76ace3e83b28eaa397', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (153, '', '@run/ebea521ddaa298b2', 5, 'evt_a20044b0f45a56b6195f1228', 1799059453866427, 'model.messages', 1, NULL, 'ebea521ddaa298b2', NULL, 'ebea521ddaa298b2', 'graph', '621b7c5926e98896d50bc2cbdfe0c3f2e5a0953c54cb02e03c38ab5b2ec9f6c6', '{"call_id":"m1","new":[{"type":"prompt","text":"Refund order 7."}],"place":"think:434f5648-07a1-b9c5-fea4-de6d03702da1"}', 'bd4fe0e828f0fc01e2ca6c5bb605c285', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (154, '', '@run/ebea521ddaa298b2', 6, 'evt_6d8c859bf1751516990d3eef', 1799059453866427, 'model.requested', 1, NULL, 'ebea521ddaa298b2', NULL, 'ebea521ddaa298b2', 'graph', 'a9e6dc8f3bdb9fb8d67b342f1ccacd56c725fd8b5fb19aff23c8c58ea8694b1e', '{"model_call_id":"m1","forecast":{"input_tokens":37}}', '2d7089c8ed6499b8730965507efceeb2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (155, '', '@run/ebea521ddaa298b2', 7, 'evt_c2bf405f4c5d317574c19a9f', 1799059453873780, 'run.values_kept', 1, NULL, 'ebea521ddaa298b2', NULL, 'ebea521ddaa298b2', 'graph', '8cf90abb1743e90a122185554cd8cfb8f19aa75dc8a6c363743eeebcb85321f8', '{"call_id":"m1","items":{"prompts":[{"$":"object","class":"langchain_core.messages.ai:AIMessage","of":{"content":"It is due.","additional_kwargs":{},"response_metadata":{},"id":"lc_run--01a2e04c-b7a7-7627-ba4f-11e96fd9919b-0","tool_calls":[],"invalid_tool_calls":[]}}]}}', '33b91f3871f217a82aff85e3636f76d2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (156, '', '@run/ebea521ddaa298b2', 8, 'evt_0713a3af71f829ef0bb6cf04', 1799059453873780, 'model.replied', 1, NULL, 'ebea521ddaa298b2', NULL, 'ebea521ddaa298b2', 'graph', 'db8f5596b2dcbc1d635b19ce97e3010a050f2ea84a2ba0171a4fe3f8691bff85', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"text","text":"It is due."}]},"usage":{"input_tokens":37,"output_tokens":3},"model":"fakelistchatmodel:fake-list-chat-model","estimated":true}', 'bc746a091456b69a96b051db13408a48', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (157, '', '@shelf/langgraph/graph', 6, 'evt_718fcce5346537597047cc10', 1799059453882916, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', '15185f9c37c5a09396570027593937b85c0aa69e6441b05b36f67b319ab8399d', '{"items":{"prompts":[{"value":{"messages":{"$object":5,"$of":["langchain_core.messages.ai","AIMessage",{"content":"It is due.","additional_kwargs":{},"response_metadata":{},"type":"ai","name":null,"id":"lc_run--01a2e04c-b7a7-7627-ba4f-11e96fd9919b-0","tool_calls":[],"invalid_tool_calls":[],"usage_metadata":null},"model_validate_json"]}}},{"list":[null,0,[9]]},{"write":["434f5648-07a1-b9c5-fea4-de6d03702da1",0,"~__pregel_pull, think","messages",10],"of":["","1f2082bc-8464-65da-8000-71a526593388"]},{"value":{"branch:to:confirm":{"$format":"null","$data":"$bytes "}}},{"write":["434f5648-07a1-b9c5-fea4-de6d03702da1",1,"~__pregel_pull, think","branch:to:confirm",12],"of":["","1f2082bc-8464-65da-8000-71a526593388"]}]}}', 'b44df652854ceb9464a63e9d1397754a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (158, '', '@shelf/langgraph/graph', 7, 'evt_25a59697c4ba732100d799e8', 1799059453884815, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', 'de357eec8cdb81cffb09003407768f668c55cfd1dac20b94aeb638663eaf4356', '{"items":{"prompts":[{"list":[7,1,[9]]},{"checkpoint":["","1f2082bc-84a6-6ca2-8001-641b5046294e"],"parent_id":"1f2082bc-8464-65da-8000-71a526593388","body":"{\"v\": 4, \"ts\": \"2027-01-04T10:44:13.884313+00:00\", \"id\": \"1f2082bc-84a6-6ca2-8001-641b5046294e\", \"channel_values\": {}, \"channel_versions\": {\"__start__\": 2, \"messages\": 3, \"branch:to:think\": 3, \"branch:to:confirm\": 3}, \"versions_seen\": {\"__input__\": {}, \"__start__\": {\"__start__\": 1}, \"think\": {\"branch:to:think\": 2}}, \"updated_channels\": [\"branch:to:confirm\", \"messages\"]}","metadata":{"source":"loop","step":1,"parents":{}},"channels":{"messages":14,"branch:to:confirm":12}}]}}', '20da47109a7dcd7d2596d77b3ff51908', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (159, '', '@shelf/langgraph/graph', 8, 'evt_3c9cb4a416fb3e5e07a19168', 1799059453886804, 'shelf.added', 1, NULL, NULL, NULL, NULL, 'graph', 'a2598f216b1956bedc315f461683d1882ba636ce38f3f2fb7132e8ae24bfe054', '{"items":{"prompts":[{"value":{"__interrupt__":[{"$object":2,"$of":["langgraph.types","Interrupt",{"value":"Refund it?","id":"e0b40f2b87df90dfebe75e142f37fbed","response_schema":null}]}]}},{"write":["454fa2f7-9ba3-bb04-6e2f-b0adab88d7c5",-3,"~__pregel_pull, confirm","__interrupt__",16],"of":["","1f2082bc-84a6-6ca2-8001-641b5046294e"]}]}}', 'e2a84f8569b1d5dbf974bec18e4aa8fa', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (160, '', '@run/ebea521ddaa298b2', 9, 'evt_11de1dd08320bea88db3409b', 1799059453888683, 'run.input_requested', 1, NULL, 'ebea521ddaa298b2', NULL, 'ebea521ddaa298b2', 'graph', '61feb316a22aca3fac8bb248b4afcf297793bc1f28a01b06fcc3fe97b64200bc', '{"pending":{"id":"run:interrupt","kind":"interrupt","reason":"The graph asks a question.","payload":"Refund it?","asked_at":"2027-01-04T10:44:13.888307Z"},"key":"e0b40f2b87df90dfebe75e142f37fbed"}', 'b6f90df8cca60018728d96d93f5af56b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (161, '', '@run/ebea521ddaa298b2', 10, 'evt_8d42227101e0a9a10c1266d5', 1799059453888683, 'run.paused', 1, NULL, 'ebea521ddaa298b2', NULL, 'ebea521ddaa298b2', 'graph', 'd57866dcd86681523cbbf0b579206367777e3c1865093d5254d2f68c699490b6', '{"at":"2027-01-04T10:44:13.888307Z","awaits":["run:interrupt"]}', 'ec26c7026df909d7c20af2b01b781f0a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (162, '', '@run/6fdc68897c3a0ce2', 1, 'evt_72946d84ad14f709746e407e', 1799059453898628, 'run.started', 1, NULL, '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', '25895c53e6afb834fa07d63e6e71aa86e87c1ae1791b6337b9bce18e58101d45', '{"run_id":"6fdc68897c3a0ce2","agent":"teller","input":"Refund order 7.","at":"2027-01-04T10:44:13.897998Z","root_id":"6fdc68897c3a0ce2","thread_id":"teller","labels":{"framework":"pydantic-ai","driven_by":"framework"},"access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"pydantic-ai"}', '2d64eabed9712a7c9a4ca0c2c5cb8ee8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (163, '', '@run/6fdc68897c3a0ce2', 2, 'evt_02f7ddd85ef22f3fdfd65ea2', 1799059453898628, 'run.taken', 1, NULL, '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', 'b8aa66c32867e033f1807d3ae8e0328956cb9c477c727d3e990b470d84d9856d', '{"fence":1,"owner":"host:489","until":"2027-01-04T10:45:13.898261Z","at":"2027-01-04T10:44:13.898261Z"}', 'db67244400165d63f127274b17365c8b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (164, '', '@run/6fdc68897c3a0ce2', 3, 'evt_cdcc9e51ab80c1c9f6c8d455', 1799059453898628, 'run.values_kept', 1, NULL, '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', 'f5014c155302cc6b4886eef5e952a337a6819ef1efc60f66e7976f255ffda446', '{"call_id":"input","items":{"prompts":[{"prompt":"Refund order 7.","usage_limits":{"$":"object","class":"pydantic_ai.usage:UsageLimits","of":{}}}]}}', '3fb8b17d222ecf47a083c05b17ac9133', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (165, '', '@thread/teller', 1, 'evt_e87e54873083d46ed367236e', 1799059453898542, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'teller', 'adf29cc3cdadc510f3a4f8b84347c3f523806ecd8787df245406b727f9c2145e', '{"thread_id":"teller","run_id":"6fdc68897c3a0ce2"}', 'c08c488e8ef7dcbd06d7f089cb5d7dcb', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (166, '', '@run/6fdc68897c3a0ce2', 4, 'evt_cacf6805515d49f77120cf58', 1799059453906448, 'run.setup_changed', 1, NULL, '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', 'fe15909a5fb6817e1722372d3af0afdeb99cbd0bad6addd320b4d89377260fa1', '{"setup":{"model":{"vendor":"test","name":"test"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"additionalProperties":false,"properties":{"order":{"type":"integer"}},"required":["order"],"type":"object"}}]}}', 'ebf90df4939a76cb7d172831b88c552c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (167, '', '@run/6fdc68897c3a0ce2', 5, 'evt_bc4f96d7dc717a5b8c6ea3fc', 1799059453906448, 'model.messages', 1, NULL, '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', '6a01335a4ccdfc99f28c62467a24b6ac46721b9ae045e017b0d4ba2256fd8955', '{"call_id":"m1","new":[{"type":"prompt","text":"Refund order 7."}]}', 'ee3ebd96a9d19092c6f8643434b3cdc6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (168, '', '@run/6fdc68897c3a0ce2', 6, 'evt_a44488fd441f1bb37147391e', 1799059453906448, 'model.requested', 1, NULL, '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', '2993399b6ed14624df8aeca463b0867d49d91be7f901e3875d46b587c3a74123', '{"model_call_id":"m1","forecast":{"input_tokens":90}}', '750fe0414e3fc287f7f4618d9c030d55', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (169, '', '@run/6fdc68897c3a0ce2', 7, 'evt_741fa59a812e9d204308aa75', 1799059453909410, 'run.values_kept', 1, NULL, '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', '3386ff11f26be285177c81443da18cc67386378c691e8a55b5a3e1bbbf2ad328', '{"call_id":"m1","items":{"prompts":[{"parts":[{"$":"object","class":"pydantic_ai.messages:ToolCallPart","of":{"tool_name":"refund","args":{"order":0},"tool_call_id":"pyd_ai_tool_call_id__refund"}}],"model_name":"test","provider_name":"test","state":"complete","usage":[54,4]}]}}', '04c9e74d3bae9dea0d22784da9fa0d15', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (170, '', '@run/6fdc68897c3a0ce2', 8, 'evt_b34c631c93a7430163e1d3f0', 1799059453909410, 'model.replied', 1, NULL, '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', '8f60344a2e17d928d1dc83ffde3af08bfc617953f92f39dffa5e2ddab61fb31f', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"tool_call","name":"refund","arguments":"{\"order\": 0}","vendor_id":"pyd_ai_tool_call_id__refund","id":"m1-t1"}]},"usage":{"input_tokens":54,"output_tokens":4},"model":"test:test"}', '5ae2b7870e37358b539c0048f2aa6328', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (171, '', '@run/6fdc68897c3a0ce2', 9, 'evt_ba418830afdf4a3008a16da3', 1799059453909410, 'tool.call_complete', 1, NULL, '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', '02b40021b1a94a7690fb26177844a887f634390461e0f36be7a3d573ff45d866', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 0}"}', '2a3b1615f6dbe7594a3cfaa7a26777d6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (172, '', '@run/6fdc68897c3a0ce2', 10, 'evt_37e5fe594253cf6f9d679db9', 1799059453914316, 'run.input_requested', 1, NULL, '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', '5c02a8bc152b076af1757ce97f1d1fe22d315b6f74713de1d7ca66d55a312b73', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":0},"asked_at":"2027-01-04T10:44:13.913924Z"},"key":"pyd_ai_tool_call_id__refund"}', 'f66125b89bf9e99106d661542b045d84', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (173, '', '@run/6fdc68897c3a0ce2', 11, 'evt_26cdb1395d0a463b73a7f94b', 1799059453914316, 'run.paused', 1, NULL, '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', 'f51c29b88d7df7407f9bff2ddda64413b75d4289ba2555b9b8d7b0a5ae10910d', '{"at":"2027-01-04T10:44:13.913924Z","awaits":["m1-t1:approval"]}', '89cef339b9e3ec0e21f727d78394560e', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@@key/current', 0, 'c6d1888b52ed', 1799059452526148, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/chat', 4, '91dc7d4354ad8ac6c43a73790ac5f956542fdf58df8fc57f9b9a8917f09a50b4', 1799059452599811, 1799059452650390, 'thread', '{"id":"chat","last_run_id":"kept","excluded":["erased"],"erasures":1}', NULL, NULL, NULL, NULL, NULL, 'chat', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/finished', 1, 'e38251fc5297339413187bf0adbbfdb4646a187d15c856831d082364c3d459d2', 1799059452545411, 1799059452545411, 'thread', '{"id":"finished","last_run_id":"finished"}', NULL, NULL, NULL, NULL, NULL, 'finished', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/13a24a8daeda27ee', 8, 'bd5a125ab3965aeb80faee21912c380a17930a00e2668676f2d7b49099076264', 1799059452665855, 1799059452668640, 'run', '{"id":"13a24a8daeda27ee","agent":"chat","status":"completed","root_id":"13a24a8daeda27ee","thread_id":"trimmed","model":"scripted:script","model_calls":1,"usage":{"input_tokens":6,"output_tokens":4},"cost":"0","result":"I have read 3.","started_at":"2027-01-04T10:44:12.665581Z","ended_at":"2027-01-04T10:44:12.667314Z","follows":"cb54417ae6723532","access":{},"fence":1}', 'chat', 'completed', '13a24a8daeda27ee', NULL, '13a24a8daeda27ee', 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/kept', 7, '97fd7584e0f22b78265945575d9023a94ed616330631c89fd885d00281dce4e8', 1799059452620010, 1799059452622956, 'run', '{"id":"kept","agent":"chat","status":"completed","root_id":"kept","thread_id":"chat","model":"scripted:script","model_calls":1,"usage":{"input_tokens":6,"output_tokens":4},"cost":"0","result":"I have read 3.","started_at":"2027-01-04T10:44:12.619688Z","ended_at":"2027-01-04T10:44:12.621447Z","follows":"erased","access":{},"fence":1}', 'chat', 'completed', 'kept', NULL, 'kept', 'chat', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/cb54417ae6723532', 7, 'c3e9ea1b33f79e8cc91fb5a5550fa8d0092f1fecfab03f94d18c230c6de081b5', 1799059452657778, 1799059452662164, 'run', '{"id":"cb54417ae6723532","agent":"chat","status":"completed","root_id":"cb54417ae6723532","thread_id":"trimmed","model":"scripted:script","model_calls":1,"usage":{"input_tokens":1,"output_tokens":4},"cost":"0","result":"I have read 1.","started_at":"2027-01-04T10:44:12.657486Z","ended_at":"2027-01-04T10:44:12.659317Z","access":{},"fence":1}', 'chat', 'completed', 'cb54417ae6723532', NULL, 'cb54417ae6723532', 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/paused', 1, 'cf54f11701f79783ca5137258feb2ed56544ac047c2fe0aeb68219c413973004', 1799059452560724, 1799059452560724, 'thread', '{"id":"paused","last_run_id":"paused"}', NULL, NULL, NULL, NULL, NULL, 'paused', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@budget/team', 14, 'f755ea50ec4d22abb0726b8c572cf88b06abdc78e07bfc3b49a52d38ac65987f', 1799059452536469, 1799059452593359, 'budget', '{"id":"team","budget":{"usd":"10"},"opened_with":{"usd":"10"},"reported":{"usd":"0.00030","calls":3,"tool_calls":1,"input_tokens":35,"output_tokens":23,"reasoning_tokens":8}}', 'named', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/finished', 17, '0c608e5498ca095bb181d0a4ef576becc452c3a985740a193223df33ae76909d', 1799059452545603, 1799059452593234, 'run', '{"id":"finished","agent":"shop","status":"completed","root_id":"finished","thread_id":"finished","labels":{"order":"7"},"model":"scripted:script","model_calls":2,"tool_calls":1,"usage":{"input_tokens":25,"output_tokens":14,"reasoning_tokens":4},"cost":"0.00019","result":"Order 7 is refunded.","started_at":"2027-01-04T10:44:12.544703Z","ended_at":"2027-01-04T10:44:12.590628Z","access":{},"accounts":["team"],"fence":2}', 'shop', 'completed', 'finished', NULL, 'finished', 'finished', NULL, '{"order":"7"}');
INSERT INTO public.eventstore_heads VALUES ('', '@task/ship-7', 1, '947307a5caedc85deb45e70f546424a358bdeebe728ba78c0201df7b78ba1f8b', 1799059452595201, 1799059452595201, 'task', '{"id":"ship-7","kind":"ship","input":{"order":7},"backoff":1.0,"created_at":"2027-01-04T10:44:12.594910Z","due_at":"2027-01-04T10:44:12.594910Z","version":1}', 'ship', 'pending', NULL, NULL, NULL, NULL, 1799059452594910, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/erased', 8, 'c32f5ca4e0c930221fabae697830103dc6f9e6409b31eb88491dca346e54e216', 1799059452599852, 1799059452634021, 'run', '{"id":"erased","agent":"chat","status":"completed","root_id":"erased","thread_id":"chat","model":"scripted:script","model_calls":1,"usage":{"input_tokens":2,"output_tokens":4},"cost":"0","error":{"kind":"erased","message":"Its content was erased."},"started_at":"2027-01-04T10:44:12.599539Z","ended_at":"2027-01-04T10:44:12.607203Z","fence":1}', 'chat', 'completed', 'erased', NULL, 'erased', 'chat', NULL, '{"@erased":"true"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/paused', 9, '399963c83e6b881d5591a88137eb83c0887f45ea96bbb02a4d8d50cbc4dae9af', 1799059452560837, 1799059452567650, 'run', '{"id":"paused","agent":"shop","status":"paused","root_id":"paused","thread_id":"paused","labels":{"order":"7"},"model":"scripted:script","pending":[{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7},"asked_at":"2027-01-04T10:44:12.564072Z"}],"model_calls":1,"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":"0.00011","started_at":"2027-01-04T10:44:12.560242Z","access":{},"accounts":["team"],"fence":1}', 'shop', 'paused', 'paused', NULL, 'paused', 'paused', NULL, '{"order":"7"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/2755dbd5268db9a5', 8, '0422f5790291b54ff44587eb66d94c31590d0a1c471299a58e3739c9579d3f4b', 1799059452672246, 1799059452675039, 'run', '{"id":"2755dbd5268db9a5","agent":"chat","status":"completed","root_id":"2755dbd5268db9a5","thread_id":"trimmed","model":"scripted:script","model_calls":1,"usage":{"input_tokens":6,"output_tokens":4},"cost":"0","result":"I have read 3.","started_at":"2027-01-04T10:44:12.671972Z","ended_at":"2027-01-04T10:44:12.673716Z","follows":"13a24a8daeda27ee","access":{},"fence":1}', 'chat', 'completed', '2755dbd5268db9a5', NULL, '2755dbd5268db9a5', 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@board/paused', 2, '6eba40282bc5dc161960d70f9b5e6ee57b900ee9a9e5f43ac125f74a92b0bd6c', 1799059452597619, 1799059452597619, 'board', '{"thread_id":"paused","updated_at":"2027-01-04T10:44:12.597295Z","cards":{"task-1":{"id":"task-1","title":"Write the report","updatedAt":"2027-01-04T10:44:12.597295Z"}},"last_card":1}', NULL, NULL, NULL, NULL, NULL, 'paused', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/trimmed', 3, '40cfdba3949daa03f082adc9ae0de800eef86ebad5b52d1fbcd803e0ecf5c817', 1799059452657734, 1799059452672209, 'thread', '{"id":"trimmed","last_run_id":"2755dbd5268db9a5"}', NULL, NULL, NULL, NULL, NULL, 'trimmed', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/68f7f08ce7929909', 1, 'c8eb2402097b560eff9e6a7c7a2a80ac4dd02677f131b95527a8f1e01a1347b2', 1799059452687955, 1799059452687955, 'run', '{"id":"68f7f08ce7929909","agent":"chat","root_id":"68f7f08ce7929909","started_at":"2027-01-04T10:44:12.687776Z","follows":"retried","access":{},"due":"2027-01-04T10:44:12.687776Z"}', 'chat', 'queued', '68f7f08ce7929909', NULL, '68f7f08ce7929909', NULL, 1799059452687776, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/retried', 8, '7a4628c610770cac15b7136ed44e109ae97b72d88fb3d06466c732bf556cb32d', 1799059452677148, 1799059452694989, 'run', '{"id":"retried","agent":"down","root_id":"retried","model":"scripted:script","model_calls":1,"usage":{},"cost":"0","started_at":"2027-01-04T10:44:12.676901Z","retries":1,"access":{},"fence":1,"due":"2027-01-04T10:44:12.694858Z"}', 'down', 'queued', 'retried', NULL, 'retried', NULL, 1799059452694858, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@board/large', 4, 'cbcecd39dc5fc59799be342132d1355289fafb023944da5cf0d99503dbef2714', 1799059452697102, 1799059452701636, 'board', '{"thread_id":"large","updated_at":"2027-01-04T10:44:12.701435Z","last_card":2,"saved":3}', NULL, NULL, NULL, NULL, NULL, 'large', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@task/task_5348e1dfaa21c9b46dbdff5f', 1, '8ccac44bbc5bb5531a19b21584f1981560c50fe6126d0475422518ec89b6bdf2', 1799059452704547, 1799059452704547, 'task', '{"id":"task_5348e1dfaa21c9b46dbdff5f","kind":"mail","priority":5,"backoff":1.0,"created_at":"2027-01-04T10:44:12.704156Z","due_at":"2027-01-04T10:44:12.704156Z","version":1}', 'mail', 'pending', NULL, NULL, NULL, NULL, 1799059452704156, '{"@priority":"005","@prioritised":"true"}');
INSERT INTO public.eventstore_heads VALUES ('', '@queue/mail', 2, 'eec9d70feec3bd4740fbf8e392be7bd0637769009c70472a01bbe179127df69c', 1799059452703270, 1799059452715913, 'queue', '{"name":"mail","concurrency":2,"starts":10,"per":60.0,"recent":[{"kind":"task","first":"2027-01-04T10:44:12.708436Z","last":"2027-01-04T10:44:12.708436Z","count":1}]}', 'mail', 'limited', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@task/task_36bcd4ba81fd02d1e8d72289', 3, '7df17c5f53466559474076ef0b598a504c490c327f0bd3083e8b5d38f98a49e3', 1799059452704498, 1799059452718536, 'task', '{"id":"task_36bcd4ba81fd02d1e8d72289","kind":"mail","status":"completed","priority":5,"backoff":1.0,"worker":"w1","token":1,"created_at":"2027-01-04T10:44:12.704155Z","started_at":"2027-01-04T10:44:12.708090Z","claimed_at":"2027-01-04T10:44:12.708090Z","ended_at":"2027-01-04T10:44:12.718378Z","version":3}', 'mail', 'completed', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@schedule/nightly', 2, '420d708dca5ea50923799a880e9353051a91ab5be32725fc899de59c8dfd2bc9', 1799059452720242, 1799059452721922, 'schedule', '{"name":"nightly","status":"paused","cron":"0 3 * * *","zone":"Europe/Berlin","task":"mail","agent":null,"input":{},"missed":"latest","priority":0,"labels":null,"attempts":1,"timeout":null,"budgets":[],"next_at":null,"last_at":null,"last_id":null,"error":null,"version":2,"set_in":1,"tenant":""}', 'task mail', 'paused', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@budget/empty', 3, '78e84165fe1842631a1632701c652b22a370f65c91783f24be803d9827bf6ccd', 1799059452744238, 1799059452752852, 'budget', '{"id":"empty","budget":{"calls":0,"on_exhausted":"pause"},"opened_with":{"calls":0,"on_exhausted":"pause"},"awaited":[{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}]}', 'named', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/broke', 4, '773b9f23aefbb2ecc87d322540ff0f1cd79542d40ee89b030057d6b414d9487d', 1799059452746252, 1799059452750225, 'run', '{"id":"broke","agent":"priced","status":"paused","root_id":"broke","pending":[{"id":"budget","kind":"budget","reason":"The budget ''empty'' has 0 calls left, and this needs 1. Raise the limit with journal.budgets.update or `eventstore budget set`.","watch":{"stream":"@budget/empty","version":2,"wakes_on":"change","block":{"account":"empty","limit":"calls","needed":"1","left":"0","pause":true,"model":"scripted:script"}},"asked_at":"2027-01-04T10:44:12.747658Z"}],"started_at":"2027-01-04T10:44:12.745977Z","access":{},"accounts":["empty"],"fence":1}', 'priced', 'paused', 'broke', NULL, 'broke', NULL, NULL, '{"@budget/empty":"@waits"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/signalled', 9, 'edcff6e839b77416c55f4aa6dec08f0f913421f993cdfa250b9ffa4fba1b5ad7', 1799059452723652, 1799059452742561, 'run', '{"id":"signalled","agent":"order","status":"paused","root_id":"signalled","step":0,"nodes":["collect"],"mid_step":true,"pending":[{"id":"s1-collect:receive1-delivered","kind":"signal","reason":"It waits for the signal ''delivered''.","call_id":"s1-collect","asked_at":"2027-01-04T10:44:12.736171Z","signal":"delivered"}],"started_at":"2027-01-04T10:44:12.723517Z","access":{},"fence":1,"signals_sent":1}', 'order', 'paused', 'signalled', NULL, 'signalled', NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@task/early', 5, '606910fa31defc7466392f10761a90728f0aace15b6ef80ec57b016f65f61e9e', 1799059453821960, 1799059453831107, 'task', '{"id":"early","kind":"ask","backoff":1.0,"worker":"w1","token":1,"control":{"action":"resume","at":"2027-01-04T10:44:13.824544Z"},"created_at":"2027-01-04T10:44:13.821720Z","started_at":"2027-01-04T10:44:13.828607Z","claimed_at":"2027-01-04T10:44:13.828607Z","due_at":"2027-01-04T10:44:13.830894Z","version":5,"apart":{"answer":2}}', 'ask', 'pending', NULL, NULL, NULL, NULL, 1799059453830894, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/packing', 6, '2385f58b8e3a1ad0257b14e3a382e2dcf2b185fcb51e649e3b8248d596b9d0d7', 1799059452756605, 1799059453815588, 'run', '{"id":"packing","agent":"pack","status":"paused","root_id":"packing","step":0,"nodes":["work"],"mid_step":true,"pending":[{"id":"s1.1-work.task1","kind":"task","reason":"It waits for the task ''packing.s1.1-work.task1''.","call_id":"s1.1-work","watch":{"stream":"@task/packing.s1.1-work.task1","version":1,"wakes_on":"end","parked":true},"asked_at":"2027-01-04T10:44:13.813255Z"}],"started_at":"2027-01-04T10:44:12.756428Z","access":{},"fence":1}', 'pack', 'paused', 'packing', NULL, 'packing', NULL, NULL, '{"@task/packing.s1.1-work.task1":"@waits"}');
INSERT INTO public.eventstore_heads VALUES ('', '@task/packing.s1.1-work.task1', 2, '1715a89fe03051d976de26728c04cf0122bfe8f743fd849955828ad7ede4463d', 1799059452782302, 1799059453816544, 'task', '{"id":"packing.s1.1-work.task1","kind":"parcel","input":7,"parent_id":"packing","root_id":"packing","caller":"node","backoff":1.0,"created_at":"2027-01-04T10:44:12.782039Z","due_at":"2027-01-04T10:44:12.782039Z","awaited":true,"version":2}', 'parcel', 'pending', NULL, 'packing', 'packing', NULL, 1799059452782039, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/graph', 1, '73eed0e93abfc00397bee457018d3990822cc3533e394a229787358979fb168c', 1799059453841964, 1799059453841964, 'thread', '{"id":"graph","last_run_id":"ebea521ddaa298b2"}', NULL, NULL, NULL, NULL, NULL, 'graph', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/ebea521ddaa298b2', 10, 'd57866dcd86681523cbbf0b579206367777e3c1865093d5254d2f68c699490b6', 1799059453842041, 1799059453888683, 'run', '{"id":"ebea521ddaa298b2","agent":"graph","status":"paused","root_id":"ebea521ddaa298b2","thread_id":"graph","labels":{"framework":"langgraph","driven_by":"framework"},"model":"fakelistchatmodel:fake-list-chat-model","pending":[{"id":"run:interrupt","kind":"interrupt","reason":"The graph asks a question.","payload":"Refund it?","asked_at":"2027-01-04T10:44:13.888307Z"}],"model_calls":1,"estimated_usage":{"input_tokens":37,"output_tokens":3},"cost":null,"started_at":"2027-01-04T10:44:13.841495Z","access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"langgraph","fence":1}', 'graph', 'paused', 'ebea521ddaa298b2', NULL, 'ebea521ddaa298b2', 'graph', NULL, '{"framework":"langgraph","driven_by":"framework"}');
INSERT INTO public.eventstore_heads VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 2, '0ea84705a17009a9b8aac9e00ee2b72f86970db16a02df2a316842efdde2b89e', 1799059453861942, 1799059453861942, 'memory-item', '{"prefixes":["4f53cda18c2baa0c0354bb5f9a3ecbe5","ea4454264e268c19f19cc7845925b51e","5ab7ac9dd65169d67f35966f68679c8a"],"items":{"prompts":[{"namespace":["users","c-12"],"value":{"drink":{"text":"Green tea"}}}]},"created_at":"2027-01-04T10:44:13.859599Z","updated_at":"2027-01-04T10:44:13.859599Z","subjects":["c-12"]}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"namespace 0":"4f53cda18c2baa0c0354bb5f9a3ecbe5","namespace 1":"ea4454264e268c19f19cc7845925b51e","namespace 2":"5ab7ac9dd65169d67f35966f68679c8a","subject 54257ea16467a0be0b7d7f1479131b98":"c-12"}');
INSERT INTO public.eventstore_heads VALUES ('', '@shelf/langgraph/graph', 8, 'a2598f216b1956bedc315f461683d1882ba636ce38f3f2fb7132e8ae24bfe054', 1799059453847092, 1799059453886804, 'shelf', '{"framework":"langgraph","thread_id":"graph","subjects":["c-12"]}', 'langgraph', NULL, NULL, NULL, NULL, 'graph', NULL, '{"subject 54257ea16467a0be0b7d7f1479131b98":"c-12"}');
INSERT INTO public.eventstore_heads VALUES ('', '@thread/teller', 1, 'adf29cc3cdadc510f3a4f8b84347c3f523806ecd8787df245406b727f9c2145e', 1799059453898542, 1799059453898542, 'thread', '{"id":"teller","last_run_id":"6fdc68897c3a0ce2"}', NULL, NULL, NULL, NULL, NULL, 'teller', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/6fdc68897c3a0ce2', 11, 'f51c29b88d7df7407f9bff2ddda64413b75d4289ba2555b9b8d7b0a5ae10910d', 1799059453898628, 1799059453914316, 'run', '{"id":"6fdc68897c3a0ce2","agent":"teller","status":"paused","root_id":"6fdc68897c3a0ce2","thread_id":"teller","labels":{"framework":"pydantic-ai","driven_by":"framework"},"model":"test:test","pending":[{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":0},"asked_at":"2027-01-04T10:44:13.913924Z"}],"model_calls":1,"usage":{"input_tokens":54,"output_tokens":4},"cost":null,"started_at":"2027-01-04T10:44:13.897998Z","access":{"steering":["cancel","set_metadata"],"max_depth":50},"driver":"pydantic-ai","fence":1}', 'teller', 'paused', '6fdc68897c3a0ce2', NULL, '6fdc68897c3a0ce2', 'teller', NULL, '{"framework":"pydantic-ai","driven_by":"framework"}');
INSERT INTO public.eventstore_heads VALUES ('', '@@tile/86c59c0f04c56d20/0', 0, 'c4778aec7e95ff2600ba0bc1cd07080ce9ecfe6c2d4173c0e35485523b052c371976d89a5d683ae1c1eaa4ce19707bc772bba0e29c7d4afc98e8ad1b1d145a05', 1799059453914316, 0, NULL, '{"tenant":null,"number":0,"after":null,"peaks":[],"size":173,"upto":173,"root":"fd0f0d0f4f7036f0ad70a608e6fd2d27f4a86c1fdb8b602968bc2eee2e5e6c77","micros":1799059453914316,"tips":[["","@budget/team",14,"f755ea50ec4d22ab"],["","@run/finished",17,"0c608e5498ca095b"],["","@thread/finished",1,"e38251fc52973394"],["","@run/paused",9,"399963c83e6b881d"],["","@thread/paused",1,"cf54f11701f79783"],["","@task/ship-7",1,"947307a5caedc85d"],["","@board/paused",2,"6eba40282bc5dc16"],["","@run/erased",8,"c32f5ca4e0c93022"],["","@thread/chat",4,"91dc7d4354ad8ac6"],["","@run/kept",7,"97fd7584e0f22b78"],["","@run/cb54417ae6723532",7,"c3e9ea1b33f79e8c"],["","@thread/trimmed",3,"40cfdba3949daa03"],["","@run/13a24a8daeda27ee",8,"bd5a125ab3965aeb"],["","@run/2755dbd5268db9a5",8,"0422f5790291b54f"],["","@run/retried",8,"7a4628c610770cac"],["","@run/68f7f08ce7929909",1,"c8eb2402097b560e"],["","@board/large",4,"cbcecd39dc5fc597"],["","@queue/mail",2,"eec9d70feec3bd47"],["","@task/task_36bcd4ba81fd02d1e8d72289",3,"7df17c5f53466559"],["","@task/task_5348e1dfaa21c9b46dbdff5f",1,"8ccac44bbc5bb553"],["","@schedule/nightly",2,"420d708dca5ea509"],["","@run/signalled",9,"edcff6e839b77416"],["","@budget/empty",3,"78e84165fe184263"],["","@run/broke",4,"773b9f23aefbb2ec"],["","@run/packing",6,"2385f58b8e3a1ad0"],["","@task/packing.s1.1-work.task1",2,"1715a89fe03051d9"],["","@task/early",5,"606910fa31defc74"],["","@run/ebea521ddaa298b2",10,"d57866dcd8668152"],["","@thread/graph",1,"73eed0e93abfc003"],["","@shelf/langgraph/graph",8,"a2598f216b1956be"],["","@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0",2,"0ea84705a17009a9"],["","@run/6fdc68897c3a0ce2",11,"f51c29b88d7df740"],["","@thread/teller",1,"adf29cc3cdadc510"]]}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@@tile/86c59c0f04c56d20/latest', 0, '0', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_labels VALUES ('', '@run/finished', 'order', '7', 1799059452545603);
INSERT INTO public.eventstore_labels VALUES ('', '@run/paused', 'order', '7', 1799059452560837);
INSERT INTO public.eventstore_labels VALUES ('', '@run/erased', '@erased', 'true', 1799059452599852);
INSERT INTO public.eventstore_labels VALUES ('', '@task/task_5348e1dfaa21c9b46dbdff5f', '@priority', '005', 1799059452704547);
INSERT INTO public.eventstore_labels VALUES ('', '@task/task_5348e1dfaa21c9b46dbdff5f', '@prioritised', 'true', 1799059452704547);
INSERT INTO public.eventstore_labels VALUES ('', '@run/broke', '@budget/empty', '@waits', 1799059452746252);
INSERT INTO public.eventstore_labels VALUES ('', '@run/packing', '@task/packing.s1.1-work.task1', '@waits', 1799059452756605);
INSERT INTO public.eventstore_labels VALUES ('', '@run/ebea521ddaa298b2', 'driven_by', 'framework', 1799059453842041);
INSERT INTO public.eventstore_labels VALUES ('', '@run/ebea521ddaa298b2', 'framework', 'langgraph', 1799059453842041);
INSERT INTO public.eventstore_labels VALUES ('', '@shelf/langgraph/graph', 'subject 54257ea16467a0be0b7d7f1479131b98', 'c-12', 1799059453847092);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'namespace 0', '4f53cda18c2baa0c0354bb5f9a3ecbe5', 1799059453861942);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'namespace 1', 'ea4454264e268c19f19cc7845925b51e', 1799059453861942);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'namespace 2', '5ab7ac9dd65169d67f35966f68679c8a', 1799059453861942);
INSERT INTO public.eventstore_labels VALUES ('', '@memory-item/2b462da2b3e4177a316db6f8543bd4c2-0', 'subject 54257ea16467a0be0b7d7f1479131b98', 'c-12', 1799059453861942);
INSERT INTO public.eventstore_labels VALUES ('', '@run/6fdc68897c3a0ce2', 'driven_by', 'framework', 1799059453898628);
INSERT INTO public.eventstore_labels VALUES ('', '@run/6fdc68897c3a0ce2', 'framework', 'pydantic-ai', 1799059453898628);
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
