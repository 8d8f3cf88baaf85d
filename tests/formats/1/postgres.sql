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
INSERT INTO public.eventstore_events VALUES (1, '', '@budget/team', 1, 'evt_e6f5b4bea3580e3201db7a0b', 1798894397364771, 'budget.opened', 1, NULL, NULL, NULL, NULL, NULL, '64c7af393332ab6b15a042e5f5699a7e92b060863b1be27d206c6ce284b6654c', '{"at":"2027-01-02T12:53:17.364416Z","account":"team","budget":{"usd":"10"}}', '346e35cf71d1704103d83599f1992b30', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (2, '', '@run/finished', 1, 'evt_5ae11918063f1b057391331e', 1798894397369829, 'run.started', 1, NULL, 'finished', NULL, 'finished', 'finished', '8f8df3db8967615dbbfa4de8348e9e2ff58249ea671557658b865f8b18193ac2', '{"run_id":"finished","agent":"shop","input":"Refund order 7. My password is [redacted:password]","at":"2027-01-02T12:53:17.369250Z","root_id":"finished","thread_id":"finished","labels":{"order":"7"},"access":{},"accounts":["team"]}', '273e1b76f7ffce430ede911b4cc89120', 'c6d1888b52ed:Pdh2PN0b178reaeTMqTUJpHPdKsv4Yt+ajV0yN+oFHRsh/w4m56Pamw+SpuxezNApfvM6d1bOUkU81I8n9nQaHouXE8fOa4umf2ZXBhjtEWh3YjMA/aR2FIxezoFXn4tzLekVISn+k52uMyhKPhrbOi8wRmjc0N0ghZIvrKTyNotKfdY+E6Dsn5gl4Gan4BpQf+5NLphll0I3ZxYUL3zZWKSG6KrKs9At4/vWf5nnHOSDUyFJP3YyVjLMzBFfiXgMrVuOW0x5oLt6DOIUjMqKjK0Cz+KeYMoqCYr4isVW9lDztgspDNT1w/redCk2BQDnEOgmaUq6UU=', NULL);
INSERT INTO public.eventstore_events VALUES (3, '', '@run/finished', 2, 'evt_92bc8313a74b2014ed4f8482', 1798894397369829, 'run.taken', 1, NULL, 'finished', NULL, 'finished', 'finished', '5c4dda84eb9bd8526a1162e1126315c19933826595be5bd664def8f15e6f9ab4', '{"fence":1,"owner":"host:2698","until":"2027-01-02T12:53:47.369250Z"}', '3eece109dc941bb3a1264b2fed7c5cc2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (4, '', '@thread/finished', 1, 'evt_3945f227c8e5e169164e649e', 1798894397369770, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'finished', '924c8bfd5de18c5f2e456aa6f8531571e2be97340848aaabfa7137f6aa4ea252', '{"thread_id":"finished","run_id":"finished"}', '05a0b444fa7e4c376574680af9bec171', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (5, '', '@budget/team', 2, 'evt_49db015ce1acb2055ab58757', 1798894397377639, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, 'bb2a6166fcc116a58dfb4e4090df65c0ea8e1404c8d1450dafc0b143904e5e2b', '{"at":"2027-01-02T12:53:17.377084Z","hold_id":"finished/m1","input_tokens":99,"granted_output":16384,"run_id":"finished","model":"scripted:script"}', 'cd171354397978350312692c43154e86', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (6, '', '@budget/team', 3, 'evt_0de56a97d56738ff30bf02f4', 1798894397377639, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, '02c1e0ba0f1fe809eff96c1ac8ed34f6168193b46e036da5300fa2fe6de9810f', '{"at":"2027-01-02T12:53:17.377084Z","hold_id":"finished/m1","held":{"amount":{"usd":"0.164038","calls":1,"input_tokens":99,"cached_input_tokens":99,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-02T13:53:17.377084Z","run_id":"finished","model":"scripted:script","price":{"input":"2","output":"10"}}}', 'ed2df536c545cecaa631a7d4ebcd85b2', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (7, '', '@run/finished', 3, 'evt_8a6595903147a711a06b0f67', 1798894397377566, 'run.setup_changed', 1, NULL, 'finished', NULL, 'finished', 'finished', '973ef11047bffe9f429363f8dec42ad712c5cb0793ab0e678f3f6acb2ca40aed', '{"setup":{"model":{"vendor":"scripted","name":"script"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"],"additionalProperties":false}}]}}', 'dba2d3eb909df5e0ff771bde50957089', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (8, '', '@run/finished', 4, 'evt_3503786807cd0c7fb68b7050', 1798894397377566, 'model.requested', 1, NULL, 'finished', NULL, 'finished', 'finished', '5f9c7d36a3ad92996a1381b7652a5503036d6a55ae3cd02eb8ae1e6103821514', '{"model_call_id":"m1"}', 'cca7fe7b4b950085fe09fe9f77bac6a0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (9, '', '@budget/team', 4, 'evt_d92e486fd38fedc855bd3be6', 1798894397384843, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '7464842332b88a8a960a8776c775facc589cb2b5eb76cef99c6ac8ce488a839d', '{"at":"2027-01-02T12:53:17.384417Z","amount":{"usd":"0.00011","calls":1,"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"hold_id":"finished/m1","cost":{"usd":"0.00011","source":"override"},"run_id":"finished","model":"scripted:script"}', 'a2164bd74590d51229e804871e17089b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (10, '', '@budget/team', 5, 'evt_2db9d4225ffccf3cb2ef81cd', 1798894397384843, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, 'bc353c941ef982290f5518c64be6270fc79fc97dcd2e0f3712e1470241f94e1c', '{"at":"2027-01-02T12:53:17.384417Z","hold_id":"finished/m1","refund":{"usd":"0.163928","input_tokens":89,"cached_input_tokens":99,"output_tokens":16375,"reasoning_tokens":16380},"overrun":{"usd":"0"},"run_id":"finished","model":"scripted:script"}', '32d57b7b6b6914dfc77561c054a074a6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (11, '', '@run/finished', 5, 'evt_37f4940a0caebaccb9532d7c', 1798894397384772, 'model.reasoning', 1, NULL, 'finished', NULL, 'finished', 'finished', '1c9738714561a0da75d017e338f7d7d3d24ef89e8800d979c063bafb9fc1658a', '{"model_call_id":"m1","text":"It was broken."}', 'a84c34268a56a8a374035db6fba13fa4', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (12, '', '@run/finished', 6, 'evt_81d46e1e553f768445962ac5', 1798894397384772, 'model.replied', 1, NULL, 'finished', NULL, 'finished', 'finished', 'f08618176554c5a0f078d0e64ceaf93223233c3a831aca8167e793031e07ce0a', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"reasoning","text":"It was broken."},{"type":"tool_call","name":"refund","arguments":"{\"order\": 7}","id":"m1-t1"}]},"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":{"usd":"0.00011","source":"override"},"model":"scripted:script"}', '88b8048262dba605bc89e7fb0e252a1b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (13, '', '@run/finished', 7, 'evt_4a201b01c01953dd12bd374a', 1798894397384772, 'tool.call_complete', 1, NULL, 'finished', NULL, 'finished', 'finished', '055924826d4629f645b0d0b84d7f6bfcbfb85cb4ece6d7728cba5f405f3d8a8e', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 7}"}', '3f5d993ee29077e3510b13ddb3f67d81', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (14, '', '@run/finished', 8, 'evt_da25c080eb37c10171b86732', 1798894397384772, 'run.input_requested', 1, NULL, 'finished', NULL, 'finished', 'finished', 'a0a733e006873192d9c96b32ea6a39005f21bf324b460ac6978adc4f4c7c8084', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7}}}', '7354bebc9ec92b94d91c01893ac8b929', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (15, '', '@run/finished', 9, 'evt_5d42b6ab5169f1737a97253c', 1798894397384772, 'run.paused', 1, NULL, 'finished', NULL, 'finished', 'finished', '9aa760f24ffd12d62cd509e8c87d5a68b65616c3671a585ac4c84ae40621a1eb', '{"at":"2027-01-02T12:53:17.378924Z"}', '4a795a3ce85a1f88625b75ad8d408277', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (16, '', '@run/paused', 1, 'evt_d9397ea9fa64205b09a1f6e5', 1798894397393500, 'run.started', 1, NULL, 'paused', NULL, 'paused', 'paused', '7ef207657880346749e038e7db4281147fedb84f2f872e23dc5ae4ec5a588b8d', '{"run_id":"paused","agent":"shop","input":"Refund order 7. My password is [redacted:password]","at":"2027-01-02T12:53:17.393040Z","root_id":"paused","thread_id":"paused","labels":{"order":"7"},"access":{},"accounts":["team"]}', '9560300781b95107f5642fbc2acfdcd7', 'c6d1888b52ed:bDqoQtYKch+7O9na8wP8nnW59jz6jjQEsrppjhBKor9d0ercUs4iIXLPigyh/R+8aVWi15Fic9r//OSRcyUK0FjCsyrC5o8FYpdNJgPhgC8jsl7eth6Vgsu6E3ZMVEsF/LzWPYtr0jgEJf5SqUlI33f9pwv5A4ieMmOCeP5Jcj0dSSFWj/IRfpVifQ2ytWkcYDoj05Fmi3flrno6owwZ3tAvCCWklAr0IELbg33e5YcGz4Zk1bYRwS4FcJhEgOLAeGpWMnR4kI8NcRYFW41J2GLupZTXnY7/16Q2sYSsoeWAkncBnvPySyTX7PJFpDOOJTU=', NULL);
INSERT INTO public.eventstore_events VALUES (17, '', '@run/paused', 2, 'evt_774abc8cc6c9b4c99ca8ba63', 1798894397393500, 'run.taken', 1, NULL, 'paused', NULL, 'paused', 'paused', 'bf770ccdcd2043927aa10f2e09c6ec0c80da2a97571011ffbe997489e9bb64b4', '{"fence":1,"owner":"host:2698","until":"2027-01-02T12:53:47.393040Z"}', '61f51de9310ccf70a2e414c5abf3bfa1', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (18, '', '@thread/paused', 1, 'evt_c6831c256812003a04790cb1', 1798894397393452, 'thread.run_joined', 1, NULL, NULL, NULL, NULL, 'paused', '41b15670ad29ff843d29bd69dbd2526bff9f6811c921ffb1270710908131ad22', '{"thread_id":"paused","run_id":"paused"}', '1122907fe345524ac56f56eda2b1b143', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (19, '', '@budget/team', 6, 'evt_48f2dbb821fa92c00dea7bc4', 1798894397397466, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, '3eddc6f72528f7c354d014b734bdc0260aec876b4206ff92a5b2bafb380c5d6e', '{"at":"2027-01-02T12:53:17.396975Z","hold_id":"paused/m1","input_tokens":99,"granted_output":16384,"run_id":"paused","model":"scripted:script"}', 'aa1aa1f30648369fcc88b0aeacfc8e58', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (20, '', '@budget/team', 7, 'evt_a106155d9e30dfed10b9b3ff', 1798894397397466, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, '31cc0d4893ef25b187f247330d81eab13f66a3b394a753688e435343978135aa', '{"at":"2027-01-02T12:53:17.396975Z","hold_id":"paused/m1","held":{"amount":{"usd":"0.164038","calls":1,"input_tokens":99,"cached_input_tokens":99,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-02T13:53:17.396975Z","run_id":"paused","model":"scripted:script","price":{"input":"2","output":"10"}}}', '3c4ee405d06053d2261f4b92c099f902', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (21, '', '@run/paused', 3, 'evt_e55df11454518cdee8b20cf9', 1798894397397363, 'run.setup_changed', 1, NULL, 'paused', NULL, 'paused', 'paused', '6d0303d7ab3a904d67bbcbf7a07e905f3daf4aa05091f24a13fbc9a0175f1218', '{"setup":{"model":{"vendor":"scripted","name":"script"},"tools":[{"name":"refund","description":"Give the money back.","parameters":{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"],"additionalProperties":false}}]}}', '9dde3521e87873cd27401b3bfdb31d6c', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (22, '', '@run/paused', 4, 'evt_84bde077e2234c0f78f35a50', 1798894397397363, 'model.requested', 1, NULL, 'paused', NULL, 'paused', 'paused', 'ec681eb03189b2f5a53ecc1b25c536c597e4dcb1593d12870d77697d681c9bcc', '{"model_call_id":"m1"}', '4a9ecf44cf034d50f92dbe2b67c65368', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (23, '', '@budget/team', 8, 'evt_81b3e56f0f0771a3a8a6d353', 1798894397400990, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '360be53d3af1eb26a8680673acb4bb6cdb2a8d80b79757295a3c9bc23435d72f', '{"at":"2027-01-02T12:53:17.400668Z","amount":{"usd":"0.00011","calls":1,"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"hold_id":"paused/m1","cost":{"usd":"0.00011","source":"override"},"run_id":"paused","model":"scripted:script"}', '8c719893c670c2cd99564312115cd5f6', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (24, '', '@budget/team', 9, 'evt_8632b1bea37166e05a353b58', 1798894397400990, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, 'f2e439d2a896c8fc7b3a09c3dc0810505bb278bd3329553c45b313a39860e366', '{"at":"2027-01-02T12:53:17.400668Z","hold_id":"paused/m1","refund":{"usd":"0.163928","input_tokens":89,"cached_input_tokens":99,"output_tokens":16375,"reasoning_tokens":16380},"overrun":{"usd":"0"},"run_id":"paused","model":"scripted:script"}', '9be7120855f2b5f187248b8dc2bcbb0d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (25, '', '@run/paused', 5, 'evt_ba77e7616a243e37c7946866', 1798894397400927, 'model.reasoning', 1, NULL, 'paused', NULL, 'paused', 'paused', '8bc6df8b5edf28b72081bf3ee645afd1bc00642aebfc4776632e94b8fea28134', '{"model_call_id":"m1","text":"It was broken."}', '0c11fcc296f85583b4fcfa7dc127104d', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (26, '', '@run/paused', 6, 'evt_27eeee8f18ba6bd74808c2f0', 1798894397400927, 'model.replied', 1, NULL, 'paused', NULL, 'paused', 'paused', '473d3866e3bf3c17217f6b9b201447144f2aee866955df29bbbf9d5ff3b07ccd', '{"model_call_id":"m1","reply":{"type":"reply","parts":[{"type":"reasoning","text":"It was broken."},{"type":"tool_call","name":"refund","arguments":"{\"order\": 7}","id":"m1-t1"}]},"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":{"usd":"0.00011","source":"override"},"model":"scripted:script"}', '490d35575ea2a661f9fb086909d00e14', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (27, '', '@run/paused', 7, 'evt_8ac0010181f4ad0702bb2871', 1798894397400927, 'tool.call_complete', 1, NULL, 'paused', NULL, 'paused', 'paused', '7adf84d48a81294a9a9ababc9063596f9b4a295c262b2d343242e3157a30fb3a', '{"model_call_id":"m1","tool_call_id":"m1-t1","name":"refund","arguments":"{\"order\": 7}"}', '07706432a94fa4405e7888d40cf79306', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (28, '', '@run/paused', 8, 'evt_147e10c2b8dc9f915b7e9e0f', 1798894397400927, 'run.input_requested', 1, NULL, 'paused', NULL, 'paused', 'paused', '1ad20dd5d51b2e2c9c0f6f26a83071876caf0abb4981c8b179b91c6b7f9cb236', '{"pending":{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7}}}', 'b2cb5973e24fe43d42910a361918f93a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (29, '', '@run/paused', 9, 'evt_adc93e60761bc077a97c7fa3', 1798894397400927, 'run.paused', 1, NULL, 'paused', NULL, 'paused', 'paused', 'd9397737de41fd6d8bc7e8c6964b5d66dc7bf1ad526f6e3755e43a9ec4fdbe3d', '{"at":"2027-01-02T12:53:17.397117Z"}', 'eec6ac8d0f2b400d7a16430a9f6024e0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (30, '', '@run/finished', 10, 'evt_5504646622bbcad4405f923e', 1798894397404865, 'run.answered', 1, NULL, 'finished', NULL, 'finished', 'finished', '41a6bc12a6ca2e742975df0f7f4647923d59d1975775e36444f5c2abd87cebde', '{"pending_id":"m1-t1:approval","answer":{"type":"approve"},"at":"2027-01-02T12:53:17.404729Z"}', '6e6568f4cf182f17e6a2ca141ecec63b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (31, '', '@run/finished', 11, 'evt_4557f06aad2704d653f051a2', 1798894397406842, 'run.taken', 1, NULL, 'finished', NULL, 'finished', 'finished', '44c33a4d5362705a7c05d7fb2565c66a65d836706fd7fc34713135bc75d9b768', '{"fence":2,"owner":"host:2698","until":"2027-01-02T12:53:47.406691Z"}', '3bb3e1b6823d709da2312f13b57e1316', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (32, '', '@budget/team', 10, 'evt_77d462ce4c94dbf6a936eecf', 1798894397411842, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, 'dbf28080e4e4f89fda02160ba728cf7011f046ea4beaa47e0adfceb013231f76', '{"at":"2027-01-02T12:53:17.411558Z","amount":{"usd":"0","tool_calls":1},"run_id":"finished"}', '7edfac3c7b76c38fc3c894bedc2af149', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (33, '', '@run/finished', 12, 'evt_57c9094cb043dcff5212ab12', 1798894397411796, 'tool.started', 1, NULL, 'finished', NULL, 'finished', 'finished', '1b174601bfe82f1c20a8a82d879b838cf53a3d761cf577292a0d652d8e0f24ad', '{"tool_call_id":"m1-t1","name":"refund"}', 'fb2495002f9ccd61f6078df5131881fe', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (34, '', '@budget/team', 11, 'evt_0e64a4d12c19984b0637731a', 1798894397414245, 'budget.preflight', 1, NULL, NULL, NULL, NULL, NULL, '813aca549a1984f332b27b095f89619747d82f5952e12bed6b5dbc199a3f6400', '{"at":"2027-01-02T12:53:17.413898Z","hold_id":"finished/m2","input_tokens":164,"granted_output":16384,"run_id":"finished","model":"scripted:script"}', 'ee697adb0af4caa147e57eca60637548', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (35, '', '@budget/team', 12, 'evt_1722a815edd8a571d08ca660', 1798894397414245, 'budget.reserved', 1, NULL, NULL, NULL, NULL, NULL, '9f7d8e55e6cb61631c3eb626a272be76bc3cc0a23e11c78632335f203d15ed50', '{"at":"2027-01-02T12:53:17.413898Z","hold_id":"finished/m2","held":{"amount":{"usd":"0.164168","calls":1,"input_tokens":164,"cached_input_tokens":164,"output_tokens":16384,"reasoning_tokens":16384},"expires_at":"2027-01-02T13:53:17.413898Z","run_id":"finished","model":"scripted:script","price":{"input":"2","output":"10"}}}', 'dc7698cbee6ab1a4c4bf2d3908bd9088', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (36, '', '@run/finished', 13, 'evt_e03e21bf0afebf4b778ed579', 1798894397414177, 'tool.returned', 1, NULL, 'finished', NULL, 'finished', 'finished', '44ab3e2ebf6dd2ac75754a4a1948dcaf2760e658b953cef77787ac3591296db8', '{"tool_call_id":"m1-t1","result":"Order 7 is refunded."}', 'd7ba46382ae7a11b9b147dac3672144b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (37, '', '@run/finished', 14, 'evt_9a80e8cb793cf45dd25c4462', 1798894397414177, 'model.requested', 1, NULL, 'finished', NULL, 'finished', 'finished', '3dc137f0b4eaffb0b865aab89c41d8d7aa7d30fbdfc92f2b2577cd5c266c8dbe', '{"model_call_id":"m2"}', 'c0d4e7bbac0e0c64c2d8ecad8126dd35', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (38, '', '@budget/team', 13, 'evt_35adc1d9f2bf11b035cc33d9', 1798894397416293, 'budget.spent', 1, NULL, NULL, NULL, NULL, NULL, '56d41dac93edd5abf377fcf11e86105f13257f5003df51fed3899f8968e00731', '{"at":"2027-01-02T12:53:17.415982Z","amount":{"usd":"0.00008","calls":1,"input_tokens":15,"output_tokens":5},"hold_id":"finished/m2","cost":{"usd":"0.00008","source":"override"},"run_id":"finished","model":"scripted:script"}', '2afd77b29343184bc48e2689c9ad228a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (39, '', '@budget/team', 14, 'evt_0ea9ee16fd697ba707b79470', 1798894397416293, 'budget.reconciled', 1, NULL, NULL, NULL, NULL, NULL, 'c6dbb614b8654ee7864dfbe32335fca16f53a392236ad7edb2da4d3ca1f1c525', '{"at":"2027-01-02T12:53:17.415982Z","hold_id":"finished/m2","refund":{"usd":"0.164088","input_tokens":149,"cached_input_tokens":164,"output_tokens":16379,"reasoning_tokens":16384},"overrun":{"usd":"0"},"run_id":"finished","model":"scripted:script"}', '25d2de0a6142746cbb9b2eb622ec04f8', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (40, '', '@run/finished', 15, 'evt_a6113e865875076bca9864a1', 1798894397416241, 'model.text', 1, NULL, 'finished', NULL, 'finished', 'finished', 'bd4184a7f0f039a187bdba6fcd0eb74eb28f86628f35fdbd8b9b7a96c98aa8cf', '{"model_call_id":"m2","text":"Order 7 is refunded."}', '3b1c9d718dd31b6867724161e55682fa', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (41, '', '@run/finished', 16, 'evt_30eb3ae9a8ac0e6c00127ff1', 1798894397416241, 'model.replied', 1, NULL, 'finished', NULL, 'finished', 'finished', '0c5f509d50ddaef12e9a7866e17b923da3f80ae2434344c570305595382efb75', '{"model_call_id":"m2","reply":{"type":"reply","parts":[{"type":"text","text":"Order 7 is refunded."}]},"usage":{"input_tokens":15,"output_tokens":5},"cost":{"usd":"0.00008","source":"override"},"model":"scripted:script"}', 'cf317c5c4340a6a23f3f3f7d920037f0', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (42, '', '@run/finished', 17, 'evt_3f85f9831284cc6eceeaf6b0', 1798894397416241, 'run.completed', 1, NULL, 'finished', NULL, 'finished', 'finished', '7c10f4a5aead776200675695f14c9fcb15b08ec4dc43f4f4eedf0b13bd4b64e4', '{"output":"Order 7 is refunded.","at":"2027-01-02T12:53:17.414170Z"}', 'd0109b4accf37c6babe498f69ac8bb5a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (43, '', '@task/ship-7', 1, 'evt_1d2d8eb8bb1823b390ebeffe', 1798894397418959, 'task.spawned', 1, NULL, NULL, NULL, NULL, NULL, '46a6af2962d8c2a5aefa102d0d329f0a873851ea3a2b8a303d83f65dd9848ed4', '{"at":"2027-01-02T12:53:17.418697Z","task_id":"ship-7","kind":"ship","attempts":1,"backoff":1.0,"takeovers":5,"input":{"order":7}}', 'a8b3dbe8e74fdcdf3010be2edc22f61b', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (44, '', '@board/paused', 1, 'evt_c7fe43d49ceabf7c2509fbd7', 1798894397420697, 'board.opened', 1, NULL, NULL, NULL, NULL, 'paused', 'c43326e24dfab517c4f5dec1b633b573158eb740e9aae48d3797102b777723d6', '{"at":"2027-01-02T12:53:17.420384Z","by":null,"thread_id":"paused","root_id":null}', '318e5f982303a1f51f029621b3e4620a', NULL, NULL);
INSERT INTO public.eventstore_events VALUES (45, '', '@board/paused', 2, 'evt_82c5d8e482d9fee2f60ad900', 1798894397420697, 'board.card_added', 1, NULL, NULL, NULL, NULL, 'paused', 'c2ffb617d3ec08c6b75cf78df8f3cd6e8973c96e63121b9a54e65e12367582c9', '{"at":"2027-01-02T12:53:17.420384Z","by":null,"card_id":"task-1","changes":{"title":"Write the report"}}', '768fe6f642049f81dcef775e7f134c62', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@@key/current', 0, 'c6d1888b52ed', 1798894397355511, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/finished', 1, '924c8bfd5de18c5f2e456aa6f8531571e2be97340848aaabfa7137f6aa4ea252', 1798894397369770, 1798894397369770, 'thread', '{"id":"finished","last_run_id":"finished"}', NULL, NULL, NULL, NULL, NULL, 'finished', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@thread/paused', 1, '41b15670ad29ff843d29bd69dbd2526bff9f6811c921ffb1270710908131ad22', 1798894397393452, 1798894397393452, 'thread', '{"id":"paused","last_run_id":"paused"}', NULL, NULL, NULL, NULL, NULL, 'paused', NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@budget/team', 14, 'c6dbb614b8654ee7864dfbe32335fca16f53a392236ad7edb2da4d3ca1f1c525', 1798894397364771, 1798894397416293, 'budget', '{"id":"team","budget":{"usd":"10"},"opened_with":{"usd":"10"},"reported":{"usd":"0.00030","calls":3,"tool_calls":1,"input_tokens":35,"output_tokens":23,"reasoning_tokens":8}}', 'named', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@run/finished', 17, '7c10f4a5aead776200675695f14c9fcb15b08ec4dc43f4f4eedf0b13bd4b64e4', 1798894397369829, 1798894397416241, 'run', '{"id":"finished","agent":"shop","status":"completed","root_id":"finished","thread_id":"finished","labels":{"order":"7"},"model":"scripted:script","model_calls":2,"tool_calls":1,"usage":{"input_tokens":25,"output_tokens":14,"reasoning_tokens":4},"cost":"0.00019","result":"Order 7 is refunded.","started_at":"2027-01-02T12:53:17.369250Z","ended_at":"2027-01-02T12:53:17.414170Z","access":{},"accounts":["team"],"fence":2}', 'shop', 'completed', 'finished', NULL, 'finished', 'finished', NULL, '{"order":"7"}');
INSERT INTO public.eventstore_heads VALUES ('', '@run/paused', 9, 'd9397737de41fd6d8bc7e8c6964b5d66dc7bf1ad526f6e3755e43a9ec4fdbe3d', 1798894397393500, 1798894397400927, 'run', '{"id":"paused","agent":"shop","status":"paused","root_id":"paused","thread_id":"paused","labels":{"order":"7"},"model":"scripted:script","pending":[{"id":"m1-t1:approval","kind":"approval","reason":"refund needs approval.","call_id":"m1-t1","tool":"refund","arguments":{"order":7}}],"model_calls":1,"usage":{"input_tokens":10,"output_tokens":9,"reasoning_tokens":4},"cost":"0.00011","started_at":"2027-01-02T12:53:17.393040Z","access":{},"accounts":["team"],"fence":1}', 'shop', 'paused', 'paused', NULL, 'paused', 'paused', NULL, '{"order":"7"}');
INSERT INTO public.eventstore_heads VALUES ('', '@task/ship-7', 1, '46a6af2962d8c2a5aefa102d0d329f0a873851ea3a2b8a303d83f65dd9848ed4', 1798894397418959, 1798894397418959, 'task', '{"id":"ship-7","kind":"ship","input":{"order":7},"backoff":1.0,"created_at":"2027-01-02T12:53:17.418697Z","due_at":"2027-01-02T12:53:17.418697Z","version":1}', 'ship', 'pending', NULL, NULL, NULL, NULL, 1798894397418697, NULL);
INSERT INTO public.eventstore_heads VALUES ('', '@board/paused', 2, 'c2ffb617d3ec08c6b75cf78df8f3cd6e8973c96e63121b9a54e65e12367582c9', 1798894397420697, 1798894397420697, 'board', '{"thread_id":"paused","updated_at":"2027-01-02T12:53:17.420384Z","cards":{"task-1":{"id":"task-1","title":"Write the report","updatedAt":"2027-01-02T12:53:17.420384Z"}},"last_card":1}', NULL, NULL, NULL, NULL, NULL, 'paused', NULL, NULL);
INSERT INTO public.eventstore_labels VALUES ('', '@run/finished', 'order', '7', 1798894397369829);
INSERT INTO public.eventstore_labels VALUES ('', '@run/paused', 'order', '7', 1798894397393500);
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
