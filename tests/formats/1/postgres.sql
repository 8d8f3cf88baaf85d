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
CREATE TABLE public.eventstore_labels (
    tenant text NOT NULL COLLATE pg_catalog."C",
    stream text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C",
    created bigint NOT NULL
);
CREATE SEQUENCE public.eventstore_positions
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE public.eventstore_version (
    version_num character varying(32) NOT NULL
);
INSERT INTO public.eventstore_events VALUES (1, '', '@budget/team', 1, 'evt_c0e7c6fc60d083d570e61c96', 1798897677938824, 'budget.opened', 1, NULL, NULL, NULL, NULL, NULL, 'a1807257992378e8010743e22fa6bc5afcd6572207df4cac6ebf97f41e586b50', '{"at":"2027-01-02T13:47:57.938226Z","account":"team","budget":{"usd":"10"}}', 'f2a5de006699e121d498c984d7af71c6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (2, '', '@run/finished', 1, 'evt_f44f37ca04bdaa1b5c40c422', 1798897677945078, 'run.started', 1, NULL, 'finished', NULL, 'finished', 'finished', 'be04f55c787e770b538ca64e71022cd407d693b35ca53667f64776674b767620', '{"run_id":"finished","agent":"shop","input":"Refund order 7. My password is [redacted:password]","at":"2027-01-02T13:47:57.944374Z","root_id":"finished","thread_id":"finished","labels":{"order":"7"},"access":{},"accounts":["team"]}', '2c0de495cf6996933f9e5ddb6f01362b', 'c6d1888b52ed:tnZJf5g/05xVjKd+IBx+buPJfZ9EPgX/7Lc6gnKravvgGWRe21RmOeST6coqBX+uNGsMVO9gFL25+RBG46bc5mWr7V1+vqwHYHxPTvo72TC6tkAbJUsZp1fGqzptmhCSz1XBHhDs2O41gFXWGj7208xGOutabPar1epgD+7xTOMKRIkq10V+03gupHgZChBqDzZKW5ThIOVflrd8nbvqZkBu09cC6KwfopyEVdRuz+CDSRhnN58IRS/8BovpvD02sGeCfX8fjg7n8xbRCLZ38tvueCI/nOTyjl9lL3QKN8fx8s4shOzDeA7KkR+aHf0KVRlvnd3qV/c=', NULL);
INSERT INTO public.eventstore_events VALUES (3, '', '@run/finished', 2, 'evt_b4b45827b3a84aebc4e30141', 1798897677945078, 'run.taken', 1, NULL, 'finished', NULL, 'finished', 'finished', '219f78d814efab9fa4e5dfa8a1492652f9bb6fcca6ec5c13f579db05c5c4dca8', '{"fence":1,"owner":"host:27797","until":"2027-01-02T13:48:27.944374Z"}', '94d94c5610f88c2ea40838cc7553c4fc', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (4, '', '@thread/finished', 1, 'evt_d3715ba77cff57a4f1394b3a', 1798897677945005, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'finished', '6886dd3c9d462a734b89fb46b473401536996364812a013f1899070d370457a7', '{"thread_id":"finished","run_id":"finished"}', '48e47c84d2226aa5c060d138610f9ad7', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (5, '', '@budget/team', 2, 'evt_758edaa5f6c4807fcdde1ef4', 1798897677954464, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, 'f60c7631db3341f0aa7673f4e51d6a2c0f4ab2c6ee5585f4fee42155cbe841f3', '{"at":"2027-01-02T13:47:57.953848Z","hold_id":"finished/m1","input_tokens":99,"granted_output":16384,"run_id":"finished","model":"scripted:script"}', '57bf8aa7ea1f9d2f59e08814eb4aaab0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (6, '', '@budget/team', 3, 'evt_015b10336c10c82b880684cd', 1798897677954464, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, '8900bbbc330c2b8a27410764333fee93c09c83bf07cc6ff467e5048175491154', '{"at":"2027-01-02T13:47:57.953848Z","hold_id":"finished/m1","held":{"amount":{"usd":"0.164038","calls":1,"input_tokens":99,"cached_input_tokens":99,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-02T14:47:57.953848Z","run_id":"finished","model":"scripted:script","price":{"input":"2","output":"10"}}}', '3a88d8926a770341637332d8c8f6d6f1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (7, '', '@run/finished', 3, 'evt_c439af2d6f2dffc0a0f2018d', 1798897677954378, 'run.setup_changed', 1, NULL, 'finished', NULL, 'finished', 'finished', '94565748b7497e367033a66867683748e9822d4fd8d9e130de24e53ba645a7a7', '{"setup":{"model":{"vendor":"scripted","name":"script"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"],"additionalProperties":false}}]}}', '9e42300e4c240fb11ee7d32cf6386589', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (8, '', '@run/finished', 4, 'evt_29bc5e3cea8b290a76b08a0e', 1798897677954378, 'model.requested', 1, NULL, 'finished', NULL, 'finished', 'finished', '2daa8fb0826281bafbb2a3b7d2121918c2abb6e5d0f4c3240545c32a94072c2f', '{"model_call_id":"m1"}', '4542677eaaa91c42ffa7d7b3dca53cf6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (9, '', '@budget/team', 4, 'evt_1e2c47f904622b42246147a2', 1798897677965995, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '6cc421cef7a326c1558adab557a6ce33646061265fbf3b984c295e3f4c6ce33e', '{"at":"2027-01-02T13:47:57.965487Z","amount":{"usd":"0.00011","calls":1,"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"hold_id":"finished/m1","cost":{"usd":"0.00011","source":"override"},"run_id":"finished","model":"scripted:script"}', '4ccd3967c401858574d34d7000fc8228', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (10, '', '@budget/team', 5, 'evt_52c6e63579709e02e17af1d4', 1798897677965995, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, 'a2b43dd3d389106474b54c64fe27f585fae5600a1a00b7ba3409d6baa14ffda2', '{"at":"2027-01-02T13:47:57.965487Z","hold_id":"finished/m1","refund":{"usd":"0.163928","input_tokens":89,"cached_input_tokens":99,"output_tokens":16375,"reasoning_tokens":16380},"overrun":{"usd":"0"},"run_id":"finished","model":"scripted:script"}', '5fc2313da22eba146a49451d810639d8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (11, '', '@run/finished', 5, 'evt_1ee1c0bfc3af0b9c223884cd', 1798897677965901, 'model.reasoning', 1, NULL, 'finished', NULL, 'finished', 'finished', '63c0f1a48fab53fbe5a8e53e41ba3d26c4dbcb6286135b38861e6f8ec9058c6e', '{"model_call_id":"m1","text":"It was broken."}', '8208b4aa4ce1a0e12656c6e19bb0e9a1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (12, '', '@run/finished', 6, 'evt_b085af41ea00226a57492c41', 1798897677965901, 'model.replied', 1, NULL, 'finished', NULL, 'finished', 'finished', '7dfe0b61eeabf9c894dfb9c8089a66d4087c2eaf51cac142eaf759b12c24d0c6', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"reasoning","text":"It was broken."},{"type":"tool_call","name":"refund","arguments":"{\"order\": 7}","id":"m1-t1"}]},"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":{"usd":"0.00011","source":"override"},"model":"scripted:script"}', 'db3b89733c6a1ae7e3b9065aebb97622', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (13, '', '@run/finished', 7, 'evt_34d119533d6bfc0b8e5b3a3a', 1798897677965901, 'tool.call_complete', 1, NULL, 'finished', NULL, 'finished', 'finished', 'd5bcada43049a0bb989764e82b5972ac0e089319e7871783fa1d8b5785134f43', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 7}"}', '9e660c4a1fb082d3109982b474433a3e', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (14, '', '@run/finished', 8, 'evt_c5cf1ad9e93a73de06c0532f', 1798897677965901, 'run.input_requested', 1, NULL, 'finished', NULL, 'finished', 'finished', '3cd1065387f1b7be512283aa5833eb9d1cef8042cdb93b65d0763d89296d2f99', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7}}}', 'f86b08966e2be581dd3118ff3f698ddd', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (15, '', '@run/finished', 9, 'evt_d8bcaba62f3963303bf5f312', 1798897677965901, 'run.paused', 1, NULL, 'finished', NULL, 'finished', 'finished', 'dd1eee7b78e0a7c2d53432fa9a759e15ccbc9aed8b8d7049559cfb9d66c616d5', '{"at":"2027-01-02T13:47:57.958340Z"}', 'ecaecb986a688b1fb99cf062afe4cd0b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (16, '', '@run/paused', 1, 'evt_8192042988a40389e2a302ea', 1798897677979719, 'run.started', 1, NULL, 'paused', NULL, 'paused', 'paused', 'a032f90a415f6b67308ad03ba04014824674b15ab26836865188c00dbe43a75d', '{"run_id":"paused","agent":"shop","input":"Refund order 7. My password is [redacted:password]","at":"2027-01-02T13:47:57.979150Z","root_id":"paused","thread_id":"paused","labels":{"order":"7"},"access":{},"accounts":["team"]}', '9e168152cfc8b995a4fd077df8b7c327', 'c6d1888b52ed:yFC53btrWwscjrokuzRV0BKRmWFy2dq9fIy4TVmlTJ57hpIpvkFf/gCChopEJBoN6UXUXulYRb/68zOhSraZMdOB2+zaEcgmVh2HbW+HibO4z4fU39x8WIYMEkO+A7XzGAXywfR1xtMA+4YvFXj7rgVkQTRzsKih4b0czxk9mBhfTHHPm/HnTQMJhOpM9wH9LsK86gdK88JO0svhrmVjU+3HPbRi5Z94/iHaj4bi9DgPpgBuval2Fj8GT2RH919tTQHDS/qwnw9p6bPRX7gc9yJpzddkqln6iSTrOl6KwTFv9Y1mVeG2ViPqNCnPkSsPh8A=', NULL);
INSERT INTO public.eventstore_events VALUES (17, '', '@run/paused', 2, 'evt_e3c1f15955a71140922efaa8', 1798897677979719, 'run.taken', 1, NULL, 'paused', NULL, 'paused', 'paused', 'f7413b5dfac7ec6bf714e36817a5a64dcb173a60362f61a463818775176bd062', '{"fence":1,"owner":"host:27797","until":"2027-01-02T13:48:27.979150Z"}', '0049245ab3619b2b56d1f9bed1364f54', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (18, '', '@thread/paused', 1, 'evt_739086e33d8681dd5eaae9a0', 1798897677979653, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'paused', '18b206bb85123ab6cd19949ffa8362d9ce4f13d6d69b6827c979b14dcfeab299', '{"thread_id":"paused","run_id":"paused"}', '1d277fad51b538c3a3944d5ee33cec11', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (19, '', '@budget/team', 6, 'evt_e7f4b95dfae25c609246f8a1', 1798897677985030, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, '83c297deeedeaea08acdbee929992ff30c7793a03ba1802f139695e7500ff977', '{"at":"2027-01-02T13:47:57.984440Z","hold_id":"paused/m1","input_tokens":99,"granted_output":16384,"run_id":"paused","model":"scripted:script"}', 'd4afe0674398e8a5a84503c969a5c9a1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (20, '', '@budget/team', 7, 'evt_3b57fbcce87daf1475bf8904', 1798897677985030, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, '48a6e87f6de8708249aa9094d22ac484247128d1a519acda386ae21ddd3391c6', '{"at":"2027-01-02T13:47:57.984440Z","hold_id":"paused/m1","held":{"amount":{"usd":"0.164038","calls":1,"input_tokens":99,"cached_input_tokens":99,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-02T14:47:57.984440Z","run_id":"paused","model":"scripted:script","price":{"input":"2","output":"10"}}}', '6ae06ca6bcbe99270083226dea5f9226', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (21, '', '@run/paused', 3, 'evt_c2f561f6587c8d79328f08d4', 1798897677984928, 'run.setup_changed', 1, NULL, 'paused', NULL, 'paused', 'paused', '8d0c7ca45b02be352b1b281b72e61bf9ddbbca8c55f2febeb717622b45c51425', '{"setup":{"model":{"vendor":"scripted","name":"script"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"],"additionalProperties":false}}]}}', 'edb7c2e7b82d61ada0ce8a4f30aac8ef', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (22, '', '@run/paused', 4, 'evt_7fb5e06f5c9bc1d0a70920b9', 1798897677984928, 'model.requested', 1, NULL, 'paused', NULL, 'paused', 'paused', '1311279f044a3a0d123d9e445a602c10ddc0612cb265775f9bff8a1674f8dc9b', '{"model_call_id":"m1"}', '2da2b6ef0dce39a867063488614760f0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (23, '', '@budget/team', 8, 'evt_8a1eb65f3fb5299bb3b291d9', 1798897677989649, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, 'f44d7e365ccd81d6c2ccc98572f1493edd96b1f5bc5b6c942b63151409b89965', '{"at":"2027-01-02T13:47:57.989225Z","amount":{"usd":"0.00011","calls":1,"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"hold_id":"paused/m1","cost":{"usd":"0.00011","source":"override"},"run_id":"paused","model":"scripted:script"}', '14ede4c8dafaab29bb5af24a14c447cd', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (24, '', '@budget/team', 9, 'evt_484aae20a6abb4057818eee8', 1798897677989649, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, 'f2d3e7bd5e191e17550292e1897f16ec45f14822e68b9a592e32b7bdf6dba3ff', '{"at":"2027-01-02T13:47:57.989225Z","hold_id":"paused/m1","refund":{"usd":"0.163928","input_tokens":89,"cached_input_tokens":99,"output_tokens":16375,"reasoning_tokens":16380},"overrun":{"usd":"0"},"run_id":"paused","model":"scripted:script"}', '63bd18341b52a591081e5f7dd93a507b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (25, '', '@run/paused', 5, 'evt_ef01b80fe65b5e2711136e10', 1798897677989561, 'model.reasoning', 1, NULL, 'paused', NULL, 'paused', 'paused', '9a8534b35f37296f831d23f05f88ecf812be42c03a390af611b756b7fa71d0d0', '{"model_call_id":"m1","text":"It was broken."}', '6edf784c152297a42a07bf82ab7c8801', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (26, '', '@run/paused', 6, 'evt_36cb307189ed9eef6189482b', 1798897677989561, 'model.replied', 1, NULL, 'paused', NULL, 'paused', 'paused', '62665a4d34418afb6ff7a9827f445661e248a1f94e38d6ef2b27f5557b34ffad', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"reasoning","text":"It was broken."},{"type":"tool_call","name":"refund","arguments":"{\"order\": 7}","id":"m1-t1"}]},"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":{"usd":"0.00011","source":"override"},"model":"scripted:script"}', '75e3a630a2958f62c3986e57e77dc6dc', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (27, '', '@run/paused', 7, 'evt_db9b8211f7b2edea4d6d6849', 1798897677989561, 'tool.call_complete', 1, NULL, 'paused', NULL, 'paused', 'paused', '3cb8a3680000bf7ea2cd47c43551388977432c6ad1025cd89217d6d4535b5412', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 7}"}', '6c04a95f5f927284c37ce1cfe5adc068', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (28, '', '@run/paused', 8, 'evt_7ffde77de3ca7e59bf54845c', 1798897677989561, 'run.input_requested', 1, NULL, 'paused', NULL, 'paused', 'paused', 'ec67245884320f4c6c3f836b30cc2a1c41d66a0276ad42915b884ba3e54afdb3', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7}}}', '095ad812561a504fd731004be0b4021b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (29, '', '@run/paused', 9, 'evt_bcaad340285a425ea6f41589', 1798897677989561, 'run.paused', 1, NULL, 'paused', NULL, 'paused', 'paused', 'e6b93a00aee4e96361b567fe8defd097618c0b0cfa942b3b6be219a0891676f1', '{"at":"2027-01-02T13:47:57.984406Z"}', '09da2ab8d9bbcd55aa7e6206dc79e92c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (30, '', '@run/finished', 10, 'evt_3511ee2e167361aca07f2e90', 1798897677994906, 'run.answered', 1, NULL, 'finished', NULL, 'finished', 'finished', '09d17096763459542d9df8f9c783b969ded115af6b5150ce11cc92e5eb40e4d1', '{"pending_id":"m1-t1:approval","answer":{"type":"approve"},"at":"2027-01-02T13:47:57.994687Z"}', '65539c3d6b89becec31c5541d7269f7f', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (31, '', '@run/finished', 11, 'evt_37f05ef7c89b19a0af52c17c', 1798897677997756, 'run.taken', 1, NULL, 'finished', NULL, 'finished', 'finished', 'bc5eae81076fadb3d8dd655f72012f761e6f7587de6578db6249e89fd7435bde', '{"fence":2,"owner":"host:27797","until":"2027-01-02T13:48:27.997562Z"}', '22a1109b5b739cc91fe543316ab02dbb', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (32, '', '@budget/team', 10, 'evt_bbe7727c4057fae7cb23fbf8', 1798897678004808, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, 'c9a73ab2698652176432a3130a17702b5267f551e27ce8a600f63f21ae26d788', '{"at":"2027-01-02T13:47:58.004380Z","amount":{"usd":"0","tool_calls":1},"run_id":"finished"}', '7fe9273717518c7eee95fabfc009afdf', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (33, '', '@run/finished', 12, 'evt_3218f79135400c368573a3e0', 1798897678004708, 'tool.started', 1, NULL, 'finished', NULL, 'finished', 'finished', '6e1575bc521bad7c7476d24cd1472f87561113eefdb8ae340a38239d8df0456c', '{"tool_call_id":"m1-t1","name":"refund"}', 'a8dea5b71093cc57bd754ecf436d53df', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (34, '', '@budget/team', 11, 'evt_bd0c8061b09b7ed87cce42ec', 1798897678008202, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, 'b1d36bdf05b4007a4ad899ba3fa4fb0bafa87a0180055555060d70aa2125928c', '{"at":"2027-01-02T13:47:58.007745Z","hold_id":"finished/m2","input_tokens":164,"granted_output":16384,"run_id":"finished","model":"scripted:script"}', '9f6de3e1acdfb4d49f46dcff3896a946', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (35, '', '@budget/team', 12, 'evt_e574e5791eca61e0cbaf1fb4', 1798897678008202, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, '182df405f87321f45ded0b900d2509c20f2870d9a2f9e9c22524e22a8ffdf1cc', '{"at":"2027-01-02T13:47:58.007745Z","hold_id":"finished/m2","held":{"amount":{"usd":"0.164168","calls":1,"input_tokens":164,"cached_input_tokens":164,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-02T14:47:58.007745Z","run_id":"finished","model":"scripted:script","price":{"input":"2","output":"10"}}}', '285e69410124c8144811397bb84e3ba6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (36, '', '@run/finished', 13, 'evt_b911099498a2d97f3ca6902b', 1798897678008118, 'tool.returned', 1, NULL, 'finished', NULL, 'finished', 'finished', '40897aec4df61e41908ddf49e28c0c740c122e9c6315077715e4e35a2fa42b3e', '{"tool_call_id":"m1-t1","result":"Order 7 is refunded."}', '7bc8b8f910727464342c8a43c0ade0a9', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (37, '', '@run/finished', 14, 'evt_016080004f2f5735581204f1', 1798897678008118, 'model.requested', 1, NULL, 'finished', NULL, 'finished', 'finished', '2cf397796278a1917d931712e4a212a48a21c9dbf6713a4aff9f339554b70b41', '{"model_call_id":"m2"}', '807464c9fd1c77fd3205c319e884d23d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (38, '', '@budget/team', 13, 'evt_f07f6d69bc766a8551801f11', 1798897678010712, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '689a37262af7581a5044abbd71939ec5dd8eabdb597bc005ed7d263915a882f1', '{"at":"2027-01-02T13:47:58.010338Z","amount":{"usd":"0.00008","calls":1,"input_tokens":15,"output_tokens":5},"hold_id":"finished/m2","cost":{"usd":"0.00008","source":"override"},"run_id":"finished","model":"scripted:script"}', 'fca28630b34e3b29500a12226175a935', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (39, '', '@budget/team', 14, 'evt_234c4d47315a082d9ed8381f', 1798897678010712, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, '5171e105919330513b6e4aa758da8062f4e87168d796fddc0a07c10137f4545b', '{"at":"2027-01-02T13:47:58.010338Z","hold_id":"finished/m2","refund":{"usd":"0.164088","input_tokens":149,"cached_input_tokens":164,"output_tokens":16379,"reasoning_tokens":16384},"overrun":{"usd":"0"},"run_id":"finished","model":"scripted:script"}', 'd00462c3dfaa1951fbdd47ffb214f495', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (40, '', '@run/finished', 15, 'evt_63770f1ed1d982c532f8a742', 1798897678010652, 'model.text', 1, NULL, 'finished', NULL, 'finished', 'finished', '63efe533a6982701accb4cfd93e3717b4a1a09d7fae64122f78a5ac9ba7791f2', '{"model_call_id":"m2","text":"Order 7 is refunded."}', 'ce8b8f9908256a6e0f5e46499bb39946', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (41, '', '@run/finished', 16, 'evt_12711372b0f431312d10ce45', 1798897678010652, 'model.replied', 1, NULL, 'finished', NULL, 'finished', 'finished', '36438eaa017ecd8acae10cdddf290ac68915c422c9826705346494b152a976c2', '{"model_call_id":"m2","reply":{"type":"reply","parts":[{"type":"text","text":"Order 7 is refunded."}]},"usage":{"input_tokens":15,"output_tokens":5},"cost":{"usd":"0.00008","source":"override"},"model":"scripted:script"}', 'f1e4ccfffc4c3348e6b4a427d23d3b76', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (42, '', '@run/finished', 17, 'evt_302bedb070b988726318f921', 1798897678010652, 'run.completed', 1, NULL, 'finished', NULL, 'finished', 'finished', '28b6bcc34a57938516b54f9d9b9b2cdb223299055ae0bacb6e445af6c8795a7e', '{"output":"Order 7 is refunded.","at":"2027-01-02T13:47:58.008001Z"}', 'a3453d6aa46eaa42ab84459693b74ce8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (43, '', '@task/ship-7', 1, 'evt_ed9628ce467f837f5a99fc1c', 1798897678014055, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, '001de74887a019a136235d6acff68eb83aafc2daefe767c0ba89d169ce3d766c', '{"at":"2027-01-02T13:47:58.013705Z","task_id":"ship-7","kind":"ship","attempts":1,"backoff":1.0,"takeovers":5,"input":{"order":7}}', 'b6ce6253f15b6c09e71a1ebd96ec1fea', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (44, '', '@board/paused', 1, 'evt_a326e77ddfb7a70e1b3acedc', 1798897678016196, 'board.opened', 1, NULL, NULL, NULL, NULL, 'paused', '7ebeb57ea62aeb45482bd5a193a53be7208ac1c6796749b3a7b0fc8ed01f6adc', '{"at":"2027-01-02T13:47:58.015838Z","by":null,"thread_id":"paused","root_id":null}', 'da0e6ca0dbd1d655801c063459834cf0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (45, '', '@board/paused', 2, 'evt_af4aaae109b57431af94303a', 1798897678016196, 'board.card_added', 1, NULL, NULL, NULL, NULL, 'paused', '5fa2c23a0aea4e83f9689359910abe74d20c7a1eca9a0be57abb3ef8521528e0', '{"at":"2027-01-02T13:47:58.015838Z","by":null,"card_id":"task-1","changes":{"title":"Write the report"}}', '0f03e47bd9d057f67aaf51a2e9dbd206', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@@key/current', 0, 'c6d1888b52ed', 1798897677923028, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/finished', 1, '6886dd3c9d462a734b89fb46b473401536996364812a013f1899070d370457a7', 1798897677945005, 1798897677945005, 'thread', '{"id":"finished","last_run_id":"finished"}', NULL, NULL, NULL, NULL, NULL, 'finished', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/paused', 1, '18b206bb85123ab6cd19949ffa8362d9ce4f13d6d69b6827c979b14dcfeab299', 1798897677979653, 1798897677979653, 'thread', '{"id":"paused","last_run_id":"paused"}', NULL, NULL, NULL, NULL, NULL, 'paused', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@budget/team', 14, '5171e105919330513b6e4aa758da8062f4e87168d796fddc0a07c10137f4545b', 1798897677938824, 1798897678010712, 'budget', '{"id":"team","budget":{"usd":"10"},"opened_with":{"usd":"10"},"reported":{"usd":"0.00030","calls":3,"tool_calls":1,"input_tokens":35,"output_tokens":23,"reasoning_tokens":8}}', 'named', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/finished', 17, '28b6bcc34a57938516b54f9d9b9b2cdb223299055ae0bacb6e445af6c8795a7e', 1798897677945078, 1798897678010652, 'run', '{"id":"finished","agent":"shop","status":"completed","root_id":"finished","thread_id":"finished","labels":{"order":"7"},"model":"scripted:script","model_calls":2,"tool_calls":1,"usage":{"input_tokens":25,"output_tokens":14,"reasoning_tokens":4},"cost":"0.00019","result":"Order 7 is refunded.","started_at":"2027-01-02T13:47:57.944374Z","ended_at":"2027-01-02T13:47:58.008001Z","access":{},"accounts":["team"],"fence":2}', 'shop', 'completed', 'finished', NULL, 'finished', 'finished', NULL, '{"order":"7"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/paused', 9, 'e6b93a00aee4e96361b567fe8defd097618c0b0cfa942b3b6be219a0891676f1', 1798897677979719, 1798897677989561, 'run', '{"id":"paused","agent":"shop","status":"paused","root_id":"paused","thread_id":"paused","labels":{"order":"7"},"model":"scripted:script","pending":[{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7}}],"model_calls":1,"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":"0.00011","started_at":"2027-01-02T13:47:57.979150Z","access":{},"accounts":["team"],"fence":1}', 'shop', 'paused', 'paused', NULL, 'paused', 'paused', NULL, '{"order":"7"}');
INSERT INTO public.eventstore_heads VALUES ('', '@task/ship-7', 1, '001de74887a019a136235d6acff68eb83aafc2daefe767c0ba89d169ce3d766c', 1798897678014055, 1798897678014055, 'task', '{"id":"ship-7","kind":"ship","input":{"order":7},"backoff":1.0,"created_at":"2027-01-02T13:47:58.013705Z","due_at":"2027-01-02T13:47:58.013705Z","version":1}', 'ship', 'pending', NULL, NULL, NULL, NULL, 1798897678013705, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@board/paused', 2, '5fa2c23a0aea4e83f9689359910abe74d20c7a1eca9a0be57abb3ef8521528e0', 1798897678016196, 1798897678016196, 'board', '{"thread_id":"paused","updated_at":"2027-01-02T13:47:58.015838Z","cards":{"task-1":{"id":"task-1","title":"Write the report","updatedAt":"2027-01-02T13:47:58.015838Z"}},"last_card":1}', NULL, NULL, NULL, NULL, NULL, 'paused', NULL, NULL);
INSERT INTO public.eventstore_labels VALUES ('', '@run/finished', 'order', '7', 1798897677945078);
INSERT INTO public.eventstore_labels VALUES ('', '@run/paused', 'order', '7', 1798897677979719);
INSERT INTO public.eventstore_version VALUES ('0001');
SELECT pg_catalog.setval('public.eventstore_positions', 45, true);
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
CREATE INDEX eventstore_events_thread ON public.eventstore_events USING btree (tenant, thread_id, "position") WHERE (thread_id IS NOT NULL);
CREATE INDEX eventstore_heads_all ON public.eventstore_heads USING btree (kind, created, tenant, stream) WHERE (kind IS NOT NULL);
CREATE INDEX eventstore_heads_all_status ON public.eventstore_heads USING btree (kind, status, created, tenant, stream) WHERE (status IS NOT NULL);
CREATE INDEX eventstore_heads_due ON public.eventstore_heads USING btree (kind, due) WHERE (due IS NOT NULL);
CREATE INDEX eventstore_heads_kind ON public.eventstore_heads USING btree (tenant, kind, created, stream) WHERE (kind IS NOT NULL);
CREATE INDEX eventstore_heads_name ON public.eventstore_heads USING btree (tenant, kind, name, created, stream) WHERE (name IS NOT NULL);
CREATE INDEX eventstore_heads_name_due ON public.eventstore_heads USING btree (kind, name, due) WHERE (due IS NOT NULL);
CREATE INDEX eventstore_heads_parent_id ON public.eventstore_heads USING btree (tenant, kind, parent_id, created, stream) WHERE (parent_id IS NOT NULL);
CREATE INDEX eventstore_heads_root_id ON public.eventstore_heads USING btree (tenant, kind, root_id, created, stream) WHERE (root_id IS NOT NULL);
CREATE INDEX eventstore_heads_status ON public.eventstore_heads USING btree (tenant, kind, status, created, stream) WHERE (status IS NOT NULL);
CREATE INDEX eventstore_heads_thread_id ON public.eventstore_heads USING btree (tenant, kind, thread_id, created, stream) WHERE (thread_id IS NOT NULL);
CREATE INDEX eventstore_labels_value ON public.eventstore_labels USING btree (key, value, tenant, created, stream);
