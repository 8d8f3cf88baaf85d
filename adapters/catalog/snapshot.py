"""Written by refresh.py. Do not edit it.

The facts are from LiteLLM 1.115.1 (MIT licence, copyright 2023 Berri AI) and genai-prices
0.4.2 (MIT licence, Pydantic Services Inc.).
"""
# ruff: noqa: E501

ROWS = r"""
{"provider":"anthropic","id":"claude-fable-5","display_name":"Claude Fable 5","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-fable-5"}
{"provider":"anthropic","id":"claude-fable-5-1","display_name":"Claude Fable 5.1","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-fable-5-1"}
{"provider":"anthropic","id":"claude-fable-5-2","display_name":"Claude Fable 5.2","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-fable-5-2"}
{"provider":"anthropic","id":"claude-haiku-4-5","display_name":"Claude Haiku 4.5","context_window":200000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-haiku-4-5"}
{"provider":"anthropic","id":"claude-haiku-4-5-20251001","context_window":200000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-haiku-4-5-20251001"}
{"provider":"anthropic","id":"claude-haiku-5-5","display_name":"Claude Haiku 5.5","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-haiku-5-5"}
{"provider":"anthropic","id":"claude-mythos-5","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"anthropic","id":"claude-mythos-5-1","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"anthropic","id":"claude-mythos-5-2","display_name":"Claude Mythos 5.2","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-mythos-5-2"}
{"provider":"anthropic","id":"claude-mythos-preview","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"anthropic","id":"claude-opus-4-5","display_name":"Claude Opus 4.5","retires_on":"2027-01-22","context_window":200000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-opus-4-5"}
{"provider":"anthropic","id":"claude-opus-4-5-20251101","retires_on":"2027-01-22","context_window":200000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-opus-4-5-20251101"}
{"provider":"anthropic","id":"claude-opus-4-6","display_name":"Claude Opus 4.6","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-opus-4-6"}
{"provider":"anthropic","id":"claude-opus-4-6-20260205","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-opus-4-6-20260205"}
{"provider":"anthropic","id":"claude-opus-4-7","display_name":"Claude Opus 4.7","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-opus-4-7"}
{"provider":"anthropic","id":"claude-opus-4-7-20260416","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-opus-4-7-20260416"}
{"provider":"anthropic","id":"claude-opus-4-8","display_name":"Claude Opus 4.8","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-opus-4-8"}
{"provider":"anthropic","id":"claude-opus-5","display_name":"Claude Opus 5","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-opus-5"}
{"provider":"anthropic","id":"claude-opus-5-5","display_name":"Claude Opus 5.5","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-opus-5-5"}
{"provider":"anthropic","id":"claude-sonnet-4-5","display_name":"Claude Sonnet 4.5","retires_on":"2026-11-30","context_window":200000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-sonnet-4-5"}
{"provider":"anthropic","id":"claude-sonnet-4-5-20250929","retires_on":"2026-11-30","context_window":200000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-sonnet-4-5-20250929"}
{"provider":"anthropic","id":"claude-sonnet-4-6","display_name":"Claude Sonnet 4.6","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-sonnet-4-6"}
{"provider":"anthropic","id":"claude-sonnet-5","display_name":"Claude Sonnet 5","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-sonnet-5"}
{"provider":"anthropic","id":"claude-sonnet-5-5","display_name":"Claude Sonnet 5.5","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"anthropic:claude-sonnet-5-5"}
{"provider":"deepseek","id":"deepseek-chat","display_name":"DeepSeek Chat","retires_on":"2026-07-24","context_window":131072,"tools":true,"streaming":true,"structured_output":true,"pricing_key":"deepseek:deepseek-chat"}
{"provider":"deepseek","id":"deepseek-coder","context_window":128000,"tools":true}
{"provider":"deepseek","id":"deepseek-flash","display_name":"DeepSeek V4.1 Flash","context_window":1000000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"deepseek:deepseek-flash"}
{"provider":"deepseek","id":"deepseek-r1","display_name":"DeepSeek R1","context_window":65536,"tools":true,"reasoning":true,"pricing_key":"deepseek:deepseek-r1"}
{"provider":"deepseek","id":"deepseek-reasoner","display_name":"DeepSeek Reasoner","retires_on":"2026-07-24","context_window":131072,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"deepseek:deepseek-reasoner"}
{"provider":"deepseek","id":"deepseek-v3","context_window":65536,"tools":true}
{"provider":"deepseek","id":"deepseek-v3.2","display_name":"DeepSeek V3.2","context_window":163840,"tools":true,"reasoning":true,"pricing_key":"deepseek:deepseek-v3.2"}
{"provider":"deepseek","id":"deepseek-v4-flash","display_name":"DeepSeek V4 Flash","retires_on":"2026-09-10","context_window":1000000,"tools":true,"vision":true,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"deepseek:deepseek-v4-flash"}
{"provider":"deepseek","id":"deepseek-v4-flash-vision-exp","retires_on":"2026-09-10","context_window":1000000,"tools":true,"vision":true,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"deepseek:deepseek-v4-flash-vision-exp"}
{"provider":"deepseek","id":"deepseek-v4-pro","display_name":"DeepSeek V4 Pro","context_window":1000000,"tools":true,"vision":false,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"deepseek:deepseek-v4-pro"}
{"provider":"groq","id":"meta-llama/llama-prompt-guard-2-22m","display_name":"Llama Prompt Guard 2 22M","context_window":512,"pricing_key":"groq:meta-llama/llama-prompt-guard-2-22m"}
{"provider":"groq","id":"meta-llama/llama-prompt-guard-2-86m","display_name":"Llama Prompt Guard 2 86M","context_window":512,"pricing_key":"groq:meta-llama/llama-prompt-guard-2-86m"}
{"provider":"groq","id":"meta-models/muse-spark-open","context_window":131072,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"groq","id":"minimaxai/minimax-m2.7","context_window":196608,"tools":true,"reasoning":true}
{"provider":"groq","id":"openai/gpt-oss-120b","display_name":"GPT OSS 120B","context_window":131072,"tools":true,"reasoning":true,"structured_output":true,"pricing_key":"groq:openai/gpt-oss-120b"}
{"provider":"groq","id":"openai/gpt-oss-20b","display_name":"GPT OSS 20B","context_window":131072,"tools":true,"reasoning":true,"structured_output":true,"pricing_key":"groq:openai/gpt-oss-20b"}
{"provider":"groq","id":"openai/gpt-oss-safeguard-20b","display_name":"GPT-OSS Safeguard 20B","context_window":131072,"tools":true,"reasoning":true,"structured_output":true,"pricing_key":"groq:openai/gpt-oss-safeguard-20b"}
{"provider":"groq","id":"qwen/qwen3.8-27b","display_name":"Qwen 3.8 27B","context_window":131072,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"groq:qwen/qwen3.8-27b"}
{"provider":"mistral","id":"codestral-2508","display_name":"Codestral 2508","retires_on":"2026-12-31","context_window":128000,"tools":true,"structured_output":true,"pricing_key":"mistral:codestral-2508"}
{"provider":"mistral","id":"codestral-latest","retires_on":"2026-12-31","context_window":128000,"tools":true,"structured_output":true,"pricing_key":"mistral:codestral-latest"}
{"provider":"mistral","id":"codestral-mamba-latest","context_window":256000}
{"provider":"mistral","id":"deepseek-v4-1-flash-1017","display_name":"DeepSeek V4.1 Flash 1017","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:deepseek-v4-1-flash-1017"}
{"provider":"mistral","id":"devstral-latest","retires_on":"2026-07-31","context_window":256000,"tools":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"devstral-medium-latest","retires_on":"2026-07-31","context_window":256000,"tools":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"devstral-small-latest","retires_on":"2026-03-31","context_window":256000,"tools":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:devstral-small-latest"}
{"provider":"mistral","id":"glm-5-2","retires_on":"2026-10-31","context_window":1048576,"tools":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"glm-5-latest","context_window":1048576,"tools":true,"structured_output":true}
{"provider":"mistral","id":"labs-leanstral-1-5","retires_on":"2026-09-30","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"labs-leanstral-1-5-1","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"magistral-medium-latest","retires_on":"2026-07-31","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:magistral-medium-latest"}
{"provider":"mistral","id":"magistral-small-latest","retires_on":"2026-07-31","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:magistral-small-latest"}
{"provider":"mistral","id":"ministral-14b-2512","display_name":"Ministral 3 14B 2512","context_window":262144,"tools":true,"vision":true,"structured_output":true,"pricing_key":"mistral:ministral-14b-2512"}
{"provider":"mistral","id":"ministral-14b-latest","context_window":262144,"tools":true,"vision":true,"structured_output":true}
{"provider":"mistral","id":"ministral-3-14b-2512","context_window":262144,"tools":true,"vision":true,"structured_output":true}
{"provider":"mistral","id":"ministral-3-3b-2512","context_window":131072,"tools":true,"vision":true,"structured_output":true}
{"provider":"mistral","id":"ministral-3-8b-2512","context_window":262144,"tools":true,"vision":true,"structured_output":true}
{"provider":"mistral","id":"ministral-3b-2512","display_name":"Ministral 3 3B 2512","context_window":262144,"tools":true,"vision":true,"structured_output":true,"pricing_key":"mistral:ministral-3b-2512"}
{"provider":"mistral","id":"ministral-3b-latest","context_window":262144,"tools":true,"vision":true,"structured_output":true}
{"provider":"mistral","id":"ministral-8b-2512","display_name":"Ministral 3 8B 2512","context_window":262144,"tools":true,"vision":true,"structured_output":true,"pricing_key":"mistral:ministral-8b-2512"}
{"provider":"mistral","id":"ministral-8b-latest","display_name":"Ministral 8B Latest","context_window":262144,"tools":true,"vision":true,"structured_output":true,"pricing_key":"mistral:ministral-8b-latest"}
{"provider":"mistral","id":"mistral-code-agent-latest","context_window":256000,"tools":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"mistral-code-fim-latest","retires_on":"2026-12-31","context_window":128000,"tools":true,"structured_output":true}
{"provider":"mistral","id":"mistral-code-latest","retires_on":"2026-12-31","context_window":128000,"tools":true,"structured_output":true}
{"provider":"mistral","id":"mistral-large-2512","display_name":"Mistral Large 3 2512","retires_on":"2027-04-30","context_window":262144,"tools":true,"vision":true,"structured_output":true,"pricing_key":"mistral:mistral-large-2512"}
{"provider":"mistral","id":"mistral-large-3","context_window":262144,"tools":true,"vision":true,"structured_output":true}
{"provider":"mistral","id":"mistral-large-4","display_name":"Mistral Large 4","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:mistral-large-4"}
{"provider":"mistral","id":"mistral-large-4-0","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:mistral-large-4-0"}
{"provider":"mistral","id":"mistral-large-latest","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:mistral-large-latest"}
{"provider":"mistral","id":"mistral-medium","retires_on":"2027-04-30","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:mistral-medium"}
{"provider":"mistral","id":"mistral-medium-2604","retires_on":"2027-04-30","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:mistral-medium-2604"}
{"provider":"mistral","id":"mistral-medium-3","retires_on":"2027-04-30","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:mistral-medium-3"}
{"provider":"mistral","id":"mistral-medium-3-5","display_name":"Mistral Medium 3.5","retires_on":"2027-04-30","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:mistral-medium-3-5"}
{"provider":"mistral","id":"mistral-medium-3.5","retires_on":"2027-04-30","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:mistral-medium-3.5"}
{"provider":"mistral","id":"mistral-medium-latest","display_name":"Mistral Medium Latest","retires_on":"2027-04-30","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:mistral-medium-latest"}
{"provider":"mistral","id":"mistral-small","context_window":32000,"tools":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"mistral-small-2603","display_name":"Mistral Small 4","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:mistral-small-2603"}
{"provider":"mistral","id":"mistral-small-latest","display_name":"Mistral Small Latest","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:mistral-small-latest"}
{"provider":"mistral","id":"mistral-tiny","display_name":"Mistral Tiny","deprecated":true,"context_window":32000,"structured_output":true,"pricing_key":"mistral:mistral-tiny"}
{"provider":"mistral","id":"mistral-vibe-cli-fast","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"mistral-vibe-cli-latest","retires_on":"2027-04-30","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"mistral-vibe-cli-with-tools","retires_on":"2027-04-30","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"open-mistral-nemo","retires_on":"2026-07-31","context_window":128000,"structured_output":true,"pricing_key":"mistral:open-mistral-nemo"}
{"provider":"mistral","id":"pixtral-large-latest","retires_on":"2026-05-31","context_window":128000,"tools":true,"vision":true,"structured_output":true,"pricing_key":"mistral:pixtral-large-latest"}
{"provider":"mistral","id":"voxtral-small-2507","context_window":32768,"tools":true,"audio":true,"structured_output":true,"pricing_key":"mistral:voxtral-small-2507"}
{"provider":"mistral","id":"voxtral-small-latest","context_window":32768,"tools":true,"audio":true,"structured_output":true,"pricing_key":"mistral:voxtral-small-latest"}
{"provider":"mistral","id":"zai-glm-5","context_window":1048576,"tools":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"zai-glm-5-2","retires_on":"2026-10-31","context_window":1048576,"tools":true,"reasoning":true,"structured_output":true}
{"provider":"mistral","id":"zai-glm-5-3","display_name":"Z.ai GLM 5.3","context_window":1048576,"tools":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:zai-glm-5-3"}
{"provider":"mistral","id":"zai-glm-5-3-flash","display_name":"Z.ai GLM 5.3 Flash","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:zai-glm-5-3-flash"}
{"provider":"mistral","id":"zai-glm-5-4","display_name":"Z.ai GLM 5.4","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"mistral:zai-glm-5-4"}
{"provider":"mistral","id":"zai-glm-latest","context_window":1048576,"tools":true,"reasoning":true,"structured_output":true}
{"provider":"openai","id":"chat-latest","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:chat-latest"}
{"provider":"openai","id":"computer-use-preview","retires_on":"2026-07-23","context_window":8192,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":false,"pricing_key":"openai:computer-use-preview"}
{"provider":"openai","id":"computer-use-preview-2025-03-11","retires_on":"2026-07-23","context_window":8192,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":false,"pricing_key":"openai:computer-use-preview-2025-03-11"}
{"provider":"openai","id":"daybreak-blue-latest","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true}
{"provider":"openai","id":"daybreak-red-latest","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true}
{"provider":"openai","id":"gpt-3.5-turbo","display_name":"gpt 3.5 turbo","retires_on":"2026-10-23","context_window":16385,"tools":true,"pricing_key":"openai:gpt-3.5-turbo"}
{"provider":"openai","id":"gpt-3.5-turbo-0125","retires_on":"2026-10-23","context_window":16385,"tools":true,"pricing_key":"openai:gpt-3.5-turbo-0125"}
{"provider":"openai","id":"gpt-3.5-turbo-1106","retires_on":"2026-09-28","context_window":16385,"tools":true,"pricing_key":"openai:gpt-3.5-turbo-1106"}
{"provider":"openai","id":"gpt-3.5-turbo-16k","display_name":"GPT-3.5 Turbo 16k","retires_on":"2026-10-23","context_window":16385,"pricing_key":"openai:gpt-3.5-turbo-16k"}
{"provider":"openai","id":"gpt-4","display_name":"gpt 4","retires_on":"2026-10-23","context_window":8192,"tools":true,"pricing_key":"openai:gpt-4"}
{"provider":"openai","id":"gpt-4-0613","retires_on":"2026-10-23","context_window":8192,"tools":true,"pricing_key":"openai:gpt-4-0613"}
{"provider":"openai","id":"gpt-4-1106-preview","retires_on":"2026-10-23","context_window":128000,"tools":true,"pricing_key":"openai:gpt-4-1106-preview"}
{"provider":"openai","id":"gpt-4-turbo","display_name":"gpt 4 turbo","retires_on":"2026-10-23","context_window":128000,"tools":true,"vision":true,"pricing_key":"openai:gpt-4-turbo"}
{"provider":"openai","id":"gpt-4-turbo-2024-04-09","retires_on":"2026-10-23","context_window":128000,"tools":true,"vision":true,"pricing_key":"openai:gpt-4-turbo-2024-04-09"}
{"provider":"openai","id":"gpt-4.1","display_name":"gpt 4.1","retires_on":"2027-01-14","context_window":1047576,"tools":true,"vision":true,"audio":false,"streaming":true,"structured_output":true,"pricing_key":"openai:gpt-4.1"}
{"provider":"openai","id":"gpt-4.1-2025-04-14","retires_on":"2027-01-14","context_window":1047576,"tools":true,"vision":true,"audio":false,"streaming":true,"structured_output":true,"pricing_key":"openai:gpt-4.1-2025-04-14"}
{"provider":"openai","id":"gpt-4.1-mini","display_name":"gpt 4.1 mini","retires_on":"2027-01-14","context_window":1047576,"tools":true,"vision":true,"audio":false,"streaming":true,"structured_output":true,"pricing_key":"openai:gpt-4.1-mini"}
{"provider":"openai","id":"gpt-4.1-mini-2025-04-14","retires_on":"2027-01-14","context_window":1047576,"tools":true,"vision":true,"audio":false,"streaming":true,"structured_output":true,"pricing_key":"openai:gpt-4.1-mini-2025-04-14"}
{"provider":"openai","id":"gpt-4.1-nano","display_name":"gpt 4.1 nano","retires_on":"2026-10-23","context_window":1047576,"tools":true,"vision":true,"audio":false,"streaming":true,"structured_output":true,"pricing_key":"openai:gpt-4.1-nano"}
{"provider":"openai","id":"gpt-4.1-nano-2025-04-14","retires_on":"2026-10-23","context_window":1047576,"tools":true,"vision":true,"audio":false,"streaming":true,"structured_output":true,"pricing_key":"openai:gpt-4.1-nano-2025-04-14"}
{"provider":"openai","id":"gpt-4o","display_name":"gpt 4o","retires_on":"2027-01-14","context_window":128000,"tools":true,"vision":true,"structured_output":true,"pricing_key":"openai:gpt-4o"}
{"provider":"openai","id":"gpt-4o-2024-05-13","display_name":"gpt 4o (2024-05-13)","retires_on":"2026-10-23","context_window":128000,"tools":true,"vision":true,"pricing_key":"openai:gpt-4o-2024-05-13"}
{"provider":"openai","id":"gpt-4o-2024-08-06","retires_on":"2027-01-14","context_window":128000,"tools":true,"vision":true,"structured_output":true,"pricing_key":"openai:gpt-4o-2024-08-06"}
{"provider":"openai","id":"gpt-4o-2024-11-20","retires_on":"2027-01-14","context_window":128000,"tools":true,"vision":true,"structured_output":true,"pricing_key":"openai:gpt-4o-2024-11-20"}
{"provider":"openai","id":"gpt-4o-audio-preview-2024-12-17","retires_on":"2027-01-20","context_window":128000,"tools":true,"audio":true,"pricing_key":"openai:gpt-4o-audio-preview-2024-12-17"}
{"provider":"openai","id":"gpt-4o-audio-preview-2025-06-03","retires_on":"2027-01-20","context_window":128000,"tools":true,"audio":true,"pricing_key":"openai:gpt-4o-audio-preview-2025-06-03"}
{"provider":"openai","id":"gpt-4o-mini","display_name":"gpt 4o mini","retires_on":"2027-01-14","context_window":128000,"tools":true,"vision":true,"structured_output":true,"pricing_key":"openai:gpt-4o-mini"}
{"provider":"openai","id":"gpt-4o-mini-2024-07-18","retires_on":"2027-01-14","context_window":128000,"tools":true,"vision":true,"structured_output":true,"pricing_key":"openai:gpt-4o-mini-2024-07-18"}
{"provider":"openai","id":"gpt-4o-mini-audio-preview-2024-12-17","retires_on":"2027-01-20","context_window":128000,"tools":true,"audio":true,"pricing_key":"openai:gpt-4o-mini-audio-preview-2024-12-17"}
{"provider":"openai","id":"gpt-4o-mini-search-preview","context_window":128000,"tools":true,"vision":true,"structured_output":true,"pricing_key":"openai:gpt-4o-mini-search-preview"}
{"provider":"openai","id":"gpt-4o-mini-search-preview-2025-03-11","retires_on":"2026-07-23","context_window":128000,"tools":true,"vision":true,"structured_output":true,"pricing_key":"openai:gpt-4o-mini-search-preview-2025-03-11"}
{"provider":"openai","id":"gpt-4o-search-preview","display_name":"GPT-4o Search Preview","context_window":128000,"tools":true,"vision":true,"structured_output":true,"pricing_key":"openai:gpt-4o-search-preview"}
{"provider":"openai","id":"gpt-4o-search-preview-2025-03-11","retires_on":"2026-07-23","context_window":128000,"tools":true,"vision":true,"structured_output":true,"pricing_key":"openai:gpt-4o-search-preview-2025-03-11"}
{"provider":"openai","id":"gpt-5","display_name":"GPT-5","retires_on":"2026-12-11","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5"}
{"provider":"openai","id":"gpt-5-2025-08-07","retires_on":"2026-12-11","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5-2025-08-07"}
{"provider":"openai","id":"gpt-5-chat","retires_on":"2026-07-23","context_window":128000,"tools":false,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5-chat"}
{"provider":"openai","id":"gpt-5-chat-latest","retires_on":"2026-07-23","context_window":128000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5-chat-latest"}
{"provider":"openai","id":"gpt-5-codex","retires_on":"2026-07-23","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5-codex"}
{"provider":"openai","id":"gpt-5-mini","display_name":"GPT-5 mini","retires_on":"2026-12-11","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5-mini"}
{"provider":"openai","id":"gpt-5-mini-2025-08-07","retires_on":"2026-12-11","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5-mini-2025-08-07"}
{"provider":"openai","id":"gpt-5-nano","display_name":"GPT-5 nano","retires_on":"2026-12-11","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5-nano"}
{"provider":"openai","id":"gpt-5-nano-2025-08-07","retires_on":"2026-12-11","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5-nano-2025-08-07"}
{"provider":"openai","id":"gpt-5-pro","retires_on":"2026-12-11","context_window":400000,"tools":true,"vision":true,"audio":false,"streaming":false,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5-pro"}
{"provider":"openai","id":"gpt-5-pro-2025-10-06","retires_on":"2026-12-11","context_window":400000,"tools":true,"vision":true,"audio":false,"streaming":false,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5-pro-2025-10-06"}
{"provider":"openai","id":"gpt-5-search-api","context_window":272000,"tools":true,"vision":true,"structured_output":true,"pricing_key":"openai:gpt-5-search-api"}
{"provider":"openai","id":"gpt-5-search-api-2025-10-14","context_window":272000,"tools":true,"vision":true,"structured_output":true}
{"provider":"openai","id":"gpt-5.1","display_name":"GPT-5.1","retires_on":"2027-04-01","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.1"}
{"provider":"openai","id":"gpt-5.1-2025-11-13","retires_on":"2027-04-01","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.1-2025-11-13"}
{"provider":"openai","id":"gpt-5.1-chat-latest","retires_on":"2026-07-23","context_window":128000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.1-chat-latest"}
{"provider":"openai","id":"gpt-5.1-codex","retires_on":"2026-07-23","context_window":400000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.1-codex"}
{"provider":"openai","id":"gpt-5.1-codex-max","retires_on":"2026-07-23","context_window":400000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.1-codex-max"}
{"provider":"openai","id":"gpt-5.1-codex-mini","display_name":"GPT-5.1 Codex Mini","retires_on":"2026-07-23","context_window":400000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.1-codex-mini"}
{"provider":"openai","id":"gpt-5.2","display_name":"GPT-5.2","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.2"}
{"provider":"openai","id":"gpt-5.2-2025-12-11","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.2-2025-12-11"}
{"provider":"openai","id":"gpt-5.2-chat-latest","retires_on":"2026-08-10","context_window":128000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.2-chat-latest"}
{"provider":"openai","id":"gpt-5.2-codex","retires_on":"2026-07-23","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.2-codex"}
{"provider":"openai","id":"gpt-5.2-pro","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.2-pro"}
{"provider":"openai","id":"gpt-5.2-pro-2025-12-11","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.2-pro-2025-12-11"}
{"provider":"openai","id":"gpt-5.3-chat-latest","retires_on":"2026-08-10","context_window":128000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.3-chat-latest"}
{"provider":"openai","id":"gpt-5.3-codex","display_name":"GPT-5.3-Codex","retires_on":"2027-04-01","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.3-codex"}
{"provider":"openai","id":"gpt-5.4","display_name":"GPT-5.4","context_window":1050000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.4"}
{"provider":"openai","id":"gpt-5.4-2026-03-05","context_window":1050000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.4-2026-03-05"}
{"provider":"openai","id":"gpt-5.4-mini","display_name":"GPT-5.4 mini","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.4-mini"}
{"provider":"openai","id":"gpt-5.4-mini-2026-03-17","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.4-mini-2026-03-17"}
{"provider":"openai","id":"gpt-5.4-nano","display_name":"GPT-5.4 nano","retires_on":"2027-04-01","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.4-nano"}
{"provider":"openai","id":"gpt-5.4-nano-2026-03-17","retires_on":"2027-04-01","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.4-nano-2026-03-17"}
{"provider":"openai","id":"gpt-5.4-pro","display_name":"GPT-5.4 Pro","context_window":1050000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":false,"pricing_key":"openai:gpt-5.4-pro"}
{"provider":"openai","id":"gpt-5.4-pro-2026-03-05","context_window":1050000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":false,"pricing_key":"openai:gpt-5.4-pro-2026-03-05"}
{"provider":"openai","id":"gpt-5.5","display_name":"GPT-5.5","context_window":1050000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.5"}
{"provider":"openai","id":"gpt-5.5-2026-04-23","context_window":1050000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.5-2026-04-23"}
{"provider":"openai","id":"gpt-5.5-cyber","reasoning":true,"pricing_key":"openai:gpt-5.5-cyber"}
{"provider":"openai","id":"gpt-5.5-cyber-preview","retires_on":"2027-02-01","reasoning":true,"pricing_key":"openai:gpt-5.5-cyber-preview"}
{"provider":"openai","id":"gpt-5.5-pro","display_name":"GPT-5.5 Pro","context_window":1050000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":false,"pricing_key":"openai:gpt-5.5-pro"}
{"provider":"openai","id":"gpt-5.5-pro-2026-04-23","context_window":1050000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":false,"pricing_key":"openai:gpt-5.5-pro-2026-04-23"}
{"provider":"openai","id":"gpt-5.6","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.6"}
{"provider":"openai","id":"gpt-5.6-cyber","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.6-cyber"}
{"provider":"openai","id":"gpt-5.6-luna","display_name":"GPT-5.6 Luna","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.6-luna"}
{"provider":"openai","id":"gpt-5.6-sol","display_name":"GPT-5.6 Sol","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.6-sol"}
{"provider":"openai","id":"gpt-5.6-terra","display_name":"GPT-5.6 Terra","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-5.6-terra"}
{"provider":"openai","id":"gpt-6-astra","display_name":"GPT-6 Astra","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6-astra"}
{"provider":"openai","id":"gpt-6-astra-healthcare","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6-astra-healthcare"}
{"provider":"openai","id":"gpt-6-astra-law","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6-astra-law"}
{"provider":"openai","id":"gpt-6-cyber","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6-cyber"}
{"provider":"openai","id":"gpt-6-luna","display_name":"GPT-6 Luna","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6-luna"}
{"provider":"openai","id":"gpt-6-rosalind","context_window":922000,"tools":true,"vision":true,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6-rosalind"}
{"provider":"openai","id":"gpt-6-sol","display_name":"GPT-6 Sol","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6-sol"}
{"provider":"openai","id":"gpt-6.1-sol","display_name":"GPT-6.1 Sol","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6.1-sol"}
{"provider":"openai","id":"gpt-6.1-sol-healthcare","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6.1-sol-healthcare"}
{"provider":"openai","id":"gpt-6.1-terra","display_name":"GPT-6.1 Terra","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6.1-terra"}
{"provider":"openai","id":"gpt-6.2-astra","display_name":"GPT-6.2 Astra","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6.2-astra"}
{"provider":"openai","id":"gpt-6.2-astra-healthcare","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6.2-astra-healthcare"}
{"provider":"openai","id":"gpt-6.2-astra-law","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6.2-astra-law"}
{"provider":"openai","id":"gpt-6.2-sol","display_name":"GPT-6.2 Sol","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6.2-sol"}
{"provider":"openai","id":"gpt-6.2-sol-healthcare","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6.2-sol-healthcare"}
{"provider":"openai","id":"gpt-6.3-astra","display_name":"GPT-6.3 Astra","context_window":922000,"tools":true,"vision":true,"audio":true,"streaming":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:gpt-6.3-astra"}
{"provider":"openai","id":"gpt-audio","display_name":"GPT Audio","retires_on":"2027-01-20","context_window":128000,"tools":true,"vision":false,"audio":true,"streaming":true,"reasoning":false,"structured_output":false,"pricing_key":"openai:gpt-audio"}
{"provider":"openai","id":"gpt-audio-1.5","context_window":128000,"tools":true,"vision":false,"audio":true,"streaming":true,"reasoning":false,"structured_output":false,"pricing_key":"openai:gpt-audio-1.5"}
{"provider":"openai","id":"gpt-audio-2025-08-28","retires_on":"2027-01-20","context_window":128000,"tools":true,"vision":false,"audio":true,"streaming":true,"reasoning":false,"structured_output":false,"pricing_key":"openai:gpt-audio-2025-08-28"}
{"provider":"openai","id":"gpt-audio-mini","display_name":"GPT Audio Mini","retires_on":"2027-01-20","context_window":128000,"tools":true,"vision":false,"audio":true,"streaming":true,"reasoning":false,"structured_output":false,"pricing_key":"openai:gpt-audio-mini"}
{"provider":"openai","id":"gpt-audio-mini-2025-10-06","retires_on":"2026-07-23","context_window":128000,"tools":true,"vision":false,"audio":true,"streaming":true,"reasoning":false,"structured_output":false,"pricing_key":"openai:gpt-audio-mini-2025-10-06"}
{"provider":"openai","id":"gpt-audio-mini-2025-12-15","retires_on":"2027-01-20","context_window":128000,"tools":true,"vision":false,"audio":true,"streaming":true,"reasoning":false,"structured_output":false,"pricing_key":"openai:gpt-audio-mini-2025-12-15"}
{"provider":"openai","id":"gpt-daybreak-blue-latest","context_window":922000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true}
{"provider":"openai","id":"gpt-daybreak-red-latest","context_window":272000,"tools":true,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":true}
{"provider":"openai","id":"o1","display_name":"o1","retires_on":"2026-10-23","context_window":200000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:o1"}
{"provider":"openai","id":"o1-2024-12-17","retires_on":"2026-10-23","context_window":200000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:o1-2024-12-17"}
{"provider":"openai","id":"o1-pro","display_name":"o1-pro","retires_on":"2026-10-23","context_window":200000,"tools":true,"vision":true,"audio":false,"streaming":false,"reasoning":true,"structured_output":true,"pricing_key":"openai:o1-pro"}
{"provider":"openai","id":"o1-pro-2025-03-19","retires_on":"2026-10-23","context_window":200000,"tools":true,"vision":true,"audio":false,"streaming":false,"reasoning":true,"structured_output":true,"pricing_key":"openai:o1-pro-2025-03-19"}
{"provider":"openai","id":"o3","display_name":"o3","retires_on":"2026-12-11","context_window":200000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"openai:o3"}
{"provider":"openai","id":"o3-2025-04-16","retires_on":"2026-12-11","context_window":200000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"openai:o3-2025-04-16"}
{"provider":"openai","id":"o3-deep-research","retires_on":"2026-07-23","context_window":200000,"tools":false,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":false,"pricing_key":"openai:o3-deep-research"}
{"provider":"openai","id":"o3-deep-research-2025-06-26","retires_on":"2026-07-23","context_window":200000,"tools":false,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":false,"pricing_key":"openai:o3-deep-research-2025-06-26"}
{"provider":"openai","id":"o3-mini","display_name":"o3 Mini","retires_on":"2026-10-23","context_window":200000,"tools":true,"vision":false,"reasoning":true,"structured_output":true,"pricing_key":"openai:o3-mini"}
{"provider":"openai","id":"o3-mini-2025-01-31","retires_on":"2026-10-23","context_window":200000,"tools":true,"vision":false,"reasoning":true,"structured_output":true,"pricing_key":"openai:o3-mini-2025-01-31"}
{"provider":"openai","id":"o3-pro","display_name":"o3 Pro","retires_on":"2026-12-11","context_window":200000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"openai:o3-pro"}
{"provider":"openai","id":"o3-pro-2025-06-10","retires_on":"2026-12-11","context_window":200000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"openai:o3-pro-2025-06-10"}
{"provider":"openai","id":"o4-mini","display_name":"o4 Mini High","retires_on":"2026-10-23","context_window":200000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:o4-mini"}
{"provider":"openai","id":"o4-mini-2025-04-16","retires_on":"2026-10-23","context_window":200000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"openai:o4-mini-2025-04-16"}
{"provider":"openai","id":"o4-mini-deep-research","retires_on":"2026-07-23","context_window":200000,"tools":false,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":false,"pricing_key":"openai:o4-mini-deep-research"}
{"provider":"openai","id":"o4-mini-deep-research-2025-06-26","retires_on":"2026-07-23","context_window":200000,"tools":false,"vision":true,"audio":false,"streaming":true,"reasoning":true,"structured_output":false,"pricing_key":"openai:o4-mini-deep-research-2025-06-26"}
{"provider":"openrouter","id":"anthropic/claude-fable-5.2","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"openrouter","id":"deepseek/deepseek-v4-flash","display_name":"DeepSeek V4 Flash","context_window":1048576,"tools":true,"reasoning":true,"structured_output":true,"pricing_key":"openrouter:deepseek/deepseek-v4-flash"}
{"provider":"openrouter","id":"deepseek/deepseek-v4-pro","display_name":"DeepSeek V4 Pro","context_window":1048576,"tools":true,"reasoning":true,"structured_output":true,"pricing_key":"openrouter:deepseek/deepseek-v4-pro"}
{"provider":"openrouter","id":"google/gemini-4-hydrogen","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"openrouter","id":"openai/gpt-6.2-astra","context_window":1050000,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"openrouter","id":"openai/gpt-6.2-sol","context_window":1050000,"tools":true,"vision":true,"reasoning":true,"structured_output":true}
{"provider":"together","id":"MiniMaxAI/MiniMax-M2.7","retires_on":"2026-07-28","context_window":196608}
{"provider":"together","id":"MiniMaxAI/MiniMax-M3","display_name":"Minimax M3","retires_on":"2026-11-07","context_window":524288,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:MiniMaxAI/MiniMax-M3"}
{"provider":"together","id":"MiniMaxAI/MiniMax-M3.1-Flash","display_name":"Minimax M3.1 Flash","context_window":1048576,"tools":true,"structured_output":true,"pricing_key":"together:MiniMaxAI/MiniMax-M3.1-Flash"}
{"provider":"together","id":"Prism-ML/Ternary-Bonsai-27B","context_window":262144,"tools":true,"structured_output":true}
{"provider":"together","id":"Qwen/Qwen2-1.5B-Instruct","retires_on":"2026-07-29","context_window":32768}
{"provider":"together","id":"Qwen/Qwen2.5-14B-Instruct","retires_on":"2026-07-29","context_window":32768}
{"provider":"together","id":"Qwen/Qwen2.5-72B-Instruct","retires_on":"2026-07-29","context_window":32768}
{"provider":"together","id":"Qwen/Qwen2.5-72B-Instruct-Turbo","retires_on":"2026-02-06","context_window":131072}
{"provider":"together","id":"Qwen/Qwen2.5-7B-Instruct-Turbo","retires_on":"2026-11-23","context_window":32768,"tools":true,"structured_output":true}
{"provider":"together","id":"Qwen/Qwen2.5-VL-72B-Instruct","retires_on":"2026-01-05","context_window":32768}
{"provider":"together","id":"Qwen/Qwen3-Coder-480B-A35B-Instruct-FP8","retires_on":"2026-06-04","context_window":262144}
{"provider":"together","id":"Qwen/Qwen3-Coder-Next-FP8","retires_on":"2026-05-14","context_window":262144}
{"provider":"together","id":"Qwen/Qwen3-Next-80B-A3B-Instruct","retires_on":"2026-04-02","context_window":262144}
{"provider":"together","id":"Qwen/Qwen3-Next-80B-A3B-Thinking","retires_on":"2026-02-25","context_window":262144}
{"provider":"together","id":"Qwen/Qwen3-VL-32B-Instruct","retires_on":"2026-02-25","context_window":262144}
{"provider":"together","id":"Qwen/Qwen3-VL-8B-Instruct","retires_on":"2026-04-16","context_window":262144}
{"provider":"together","id":"Qwen/Qwen3.5-397B-A17B","retires_on":"2026-06-29","context_window":262144}
{"provider":"together","id":"Qwen/Qwen3.5-9B","display_name":"Qwen3.5 9B","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:Qwen/Qwen3.5-9B"}
{"provider":"together","id":"Qwen/Qwen3.6-Plus","display_name":"Qwen3.6 Plus","context_window":1000000,"tools":true,"reasoning":true,"structured_output":true,"pricing_key":"together:Qwen/Qwen3.6-Plus"}
{"provider":"together","id":"Qwen/Qwen3.7-Max","display_name":"Qwen3.7 Max","context_window":1000000,"tools":true,"structured_output":true,"pricing_key":"together:Qwen/Qwen3.7-Max"}
{"provider":"together","id":"Qwen/Qwen3.7-Plus","display_name":"Qwen3.7 Plus","context_window":1000000,"tools":true,"structured_output":true,"pricing_key":"together:Qwen/Qwen3.7-Plus"}
{"provider":"together","id":"Qwen/Qwen3.8-2.4T-A95B","display_name":"Qwen3.8-2.4T-A95B","retires_on":"2026-11-04","context_window":1010000,"pricing_key":"together:Qwen/Qwen3.8-2.4T-A95B"}
{"provider":"together","id":"Qwen/Qwen3.8-Flash","display_name":"Qwen3.8 Flash","context_window":1000000,"tools":true,"structured_output":true,"pricing_key":"together:Qwen/Qwen3.8-Flash"}
{"provider":"together","id":"Qwen/Qwen4-Max","display_name":"Qwen4 Max","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:Qwen/Qwen4-Max"}
{"provider":"together","id":"arcee-ai/trinity-mini","retires_on":"2026-11-23","context_window":128000}
{"provider":"together","id":"arize-ai/qwen-2-1.5b-instruct","context_window":32768}
{"provider":"together","id":"deepseek-ai/DeepSeek-R1-0528","retires_on":"2026-07-29","context_window":163840}
{"provider":"together","id":"deepseek-ai/DeepSeek-V3","retires_on":"2026-10-30","context_window":65536,"tools":true,"structured_output":true}
{"provider":"together","id":"deepseek-ai/DeepSeek-V3.1","retires_on":"2026-05-14","context_window":131072}
{"provider":"together","id":"deepseek-ai/DeepSeek-V4-Flash-0731","retires_on":"2026-10-22","context_window":1048576,"tools":true,"structured_output":true}
{"provider":"together","id":"deepseek-ai/DeepSeek-V4-Pro-0813","display_name":"DeepSeek V4 Pro 0813","retires_on":"2026-12-09","context_window":1048576,"tools":true,"structured_output":true,"pricing_key":"together:deepseek-ai/DeepSeek-V4-Pro-0813"}
{"provider":"together","id":"deepseek-ai/DeepSeek-V4.1-Flash","display_name":"DeepSeek V4.1 Flash","context_window":1000000,"tools":true,"structured_output":true,"pricing_key":"together:deepseek-ai/DeepSeek-V4.1-Flash"}
{"provider":"together","id":"deepseek-ai/DeepSeek-V4.1-Flash-1017","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:deepseek-ai/DeepSeek-V4.1-Flash-1017"}
{"provider":"together","id":"deepseek-ai/DeepSeek-V4.1-Flash-1017-fast","display_name":"DeepSeek V4.1 Flash 1017 Fast","context_window":1000000,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:deepseek-ai/DeepSeek-V4.1-Flash-1017-fast"}
{"provider":"together","id":"deepseek-ai/DeepSeek-V4.1-Flash-1017-spot","display_name":"DeepSeek V4.1 Flash 1017 Spot","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:deepseek-ai/DeepSeek-V4.1-Flash-1017-spot"}
{"provider":"together","id":"elorian-labs/glimpse-1.0","display_name":"Glimpse 1.0","context_window":262144,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"together:elorian-labs/glimpse-1.0"}
{"provider":"together","id":"google/gemma-4-31B-it","retires_on":"2026-09-15","context_window":262144}
{"provider":"together","id":"meta-llama/Llama-3.1-405B-Instruct","retires_on":"2026-11-23","context_window":4096}
{"provider":"together","id":"meta-llama/Llama-3.2-1B-Instruct","retires_on":"2026-07-29","context_window":131072}
{"provider":"together","id":"meta-llama/Llama-3.2-3B-Instruct","retires_on":"2026-07-29","context_window":131072}
{"provider":"together","id":"meta-llama/Llama-3.3-70B-Instruct-Turbo","retires_on":"2026-10-22","context_window":131072,"tools":true,"structured_output":true,"pricing_key":"together:meta-llama/Llama-3.3-70B-Instruct-Turbo"}
{"provider":"together","id":"meta-llama/Llama-4-Scout-17B-16E-Instruct","retires_on":"2026-02-06","context_window":1048576,"pricing_key":"together:meta-llama/Llama-4-Scout-17B-16E-Instruct"}
{"provider":"together","id":"meta-llama/Meta-Llama-3.1-70B-Instruct-Turbo","retires_on":"2026-02-25","context_window":131072,"pricing_key":"together:meta-llama/Meta-Llama-3.1-70B-Instruct-Turbo"}
{"provider":"together","id":"meta-llama/Meta-Llama-3.1-8B-Instruct-Turbo","retires_on":"2026-03-06","context_window":131072,"pricing_key":"together:meta-llama/Meta-Llama-3.1-8B-Instruct-Turbo"}
{"provider":"together","id":"meta-models/Muse-Glimmer-30B","display_name":"Muse Glimmer 30B","context_window":131072,"tools":true,"structured_output":true,"pricing_key":"together:meta-models/Muse-Glimmer-30B"}
{"provider":"together","id":"meta-models/Muse-Spark-Open-816B-A42B","display_name":"Muse Spark Open 816B A42B","context_window":1048576,"tools":true,"structured_output":true,"pricing_key":"together:meta-models/Muse-Spark-Open-816B-A42B"}
{"provider":"together","id":"mistralai/Ministral-3-14B-Instruct-2512","retires_on":"2026-02-25","context_window":262144}
{"provider":"together","id":"mistralai/Mistral-7B-Instruct-v0.3","retires_on":"2026-01-29","context_window":32768}
{"provider":"together","id":"mistralai/Mistral-Small-24B-Instruct-2501","retires_on":"2026-04-02","context_window":32768}
{"provider":"together","id":"mistralai/Mixtral-8x7B-Instruct-v0.1","retires_on":"2026-04-16","context_window":32768,"pricing_key":"together:mistralai/Mixtral-8x7B-Instruct-v0.1"}
{"provider":"together","id":"moonshotai/Kimi-K2-Instruct","retires_on":"2026-10-30","tools":true,"structured_output":true}
{"provider":"together","id":"moonshotai/Kimi-K2.5-fp4","retires_on":"2026-11-23","context_window":262144}
{"provider":"together","id":"moonshotai/Kimi-K2.6","retires_on":"2026-08-19","context_window":262144}
{"provider":"together","id":"moonshotai/Kimi-K2.7-Code","retires_on":"2026-08-27","context_window":262144}
{"provider":"together","id":"moonshotai/Kimi-K3","display_name":"Kimi K3","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:moonshotai/Kimi-K3"}
{"provider":"together","id":"moonshotai/Kimi-K3.1-Pro","display_name":"Kimi K3.1 Pro","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:moonshotai/Kimi-K3.1-Pro"}
{"provider":"together","id":"nvidia/NVIDIA-Nemotron-3.5-Super-VL","display_name":"NVIDIA Nemotron 3.5 Super VL","context_window":262144,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:nvidia/NVIDIA-Nemotron-3.5-Super-VL"}
{"provider":"together","id":"nvidia/NVIDIA-Nemotron-Nano-9B-v2","retires_on":"2026-02-25","context_window":131072}
{"provider":"together","id":"nvidia/nemotron-3-ultra-550b-a55b","retires_on":"2026-08-27","context_window":512288}
{"provider":"together","id":"openai/gpt-oss-120b","display_name":"GPT-OSS 120B","retires_on":"2026-12-09","context_window":131072,"tools":true,"reasoning":true,"structured_output":true,"pricing_key":"together:openai/gpt-oss-120b"}
{"provider":"together","id":"openai/gpt-oss-20b","retires_on":"2026-09-15","context_window":131072}
{"provider":"together","id":"reflection/Beam-1.0-501B-A23B","display_name":"Beam 1.0 501B A23B","retires_on":"2026-12-18","context_window":1048576,"tools":true,"structured_output":true,"pricing_key":"together:reflection/Beam-1.0-501B-A23B"}
{"provider":"together","id":"ricursive-ai/Ripple-65B-Preview","display_name":"Ripple 65B Preview","context_window":131072,"tools":true,"structured_output":true,"pricing_key":"together:ricursive-ai/Ripple-65B-Preview"}
{"provider":"together","id":"stepfun-ai/Step-5","display_name":"Step 5","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:stepfun-ai/Step-5"}
{"provider":"together","id":"tencent/Hy4","display_name":"Hy4","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:tencent/Hy4"}
{"provider":"together","id":"thinkingmachines/Inkling","display_name":"Inkling","retires_on":"2026-12-09","context_window":524288,"tools":true,"vision":true,"audio":true,"reasoning":true,"structured_output":true,"pricing_key":"together:thinkingmachines/Inkling"}
{"provider":"together","id":"thinkingmachines/Inkling-2-Small","display_name":"Inkling 2 Small","context_window":1048576,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:thinkingmachines/Inkling-2-Small"}
{"provider":"together","id":"thinkingmachines/inkling","retires_on":"2026-12-09","context_window":524288,"tools":true,"vision":true,"audio":true,"reasoning":true,"structured_output":true,"pricing_key":"together:thinkingmachines/inkling"}
{"provider":"together","id":"together/Tev1-4B-experimental","display_name":"Tev1 4B Experimental","retires_on":"2026-12-09","context_window":32768,"pricing_key":"together:together/Tev1-4B-experimental"}
{"provider":"together","id":"togethercomputer/CodeLlama-34b-Instruct","retires_on":"2026-10-30","tools":true}
{"provider":"together","id":"zai-org/GLM-4.5-Air-FP8","retires_on":"2026-04-02","context_window":131072}
{"provider":"together","id":"zai-org/GLM-4.6","retires_on":"2026-07-29","context_window":202752,"tools":true,"reasoning":true}
{"provider":"together","id":"zai-org/GLM-4.7","retires_on":"2026-04-02","context_window":202752}
{"provider":"together","id":"zai-org/GLM-5","retires_on":"2026-06-22","context_window":202752}
{"provider":"together","id":"zai-org/GLM-5.1","retires_on":"2026-07-10","context_window":202752}
{"provider":"together","id":"zai-org/GLM-5.2","display_name":"GLM-5.2","context_window":1048575,"tools":true,"reasoning":true,"structured_output":true,"pricing_key":"together:zai-org/GLM-5.2"}
{"provider":"together","id":"zai-org/GLM-5.3","display_name":"GLM-5.3","context_window":1048575,"tools":true,"reasoning":true,"structured_output":true,"pricing_key":"together:zai-org/GLM-5.3"}
{"provider":"together","id":"zai-org/GLM-5.3-Flash","display_name":"GLM-5.3 Flash","context_window":1048575,"tools":true,"vision":true,"reasoning":true,"structured_output":true,"pricing_key":"together:zai-org/GLM-5.3-Flash"}
{"provider":"xai","id":"grok-4.20","display_name":"Grok 4.20","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.20"}
{"provider":"xai","id":"grok-4.20-0309","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-0309-non-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"structured_output":true,"pricing_key":"xai:grok-4.20-0309-non-reasoning"}
{"provider":"xai","id":"grok-4.20-0309-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.20-0309-reasoning"}
{"provider":"xai","id":"grok-4.20-beta","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-beta-0309","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-beta-0309-non-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"structured_output":true}
{"provider":"xai","id":"grok-4.20-beta-0309-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-beta-latest","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-beta-latest-non-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"structured_output":true}
{"provider":"xai","id":"grok-4.20-beta-latest-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-beta-non-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"structured_output":true}
{"provider":"xai","id":"grok-4.20-beta-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-experimental-beta-0304","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-experimental-beta-0304-non-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"structured_output":true}
{"provider":"xai","id":"grok-4.20-experimental-beta-0304-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-experimental-beta-latest","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-experimental-beta-non-reasoning-latest","context_window":1000000,"tools":true,"vision":true,"audio":false,"structured_output":true}
{"provider":"xai","id":"grok-4.20-experimental-beta-reasoning-latest","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-multi-agent","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.20-multi-agent"}
{"provider":"xai","id":"grok-4.20-multi-agent-0309","display_name":"Grok 4.20 Multi-Agent 0309","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.20-multi-agent-0309"}
{"provider":"xai","id":"grok-4.20-multi-agent-beta-0309","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.20-multi-agent-beta-0309"}
{"provider":"xai","id":"grok-4.20-multi-agent-beta-latest","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.20-multi-agent-beta-latest"}
{"provider":"xai","id":"grok-4.20-multi-agent-experimental-beta-0304","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-multi-agent-experimental-beta-latest","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-multi-agent-latest","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.20-multi-agent-latest"}
{"provider":"xai","id":"grok-4.20-non-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"structured_output":true}
{"provider":"xai","id":"grok-4.20-non-reasoning-gv2","context_window":1000000,"tools":true,"vision":true,"audio":false,"structured_output":true}
{"provider":"xai","id":"grok-4.20-non-reasoning-latest","context_window":1000000,"tools":true,"vision":true,"audio":false,"structured_output":true}
{"provider":"xai","id":"grok-4.20-reasoning","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-reasoning-gv2","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.20-reasoning-latest","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-4.3","display_name":"Grok 4.3","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.3"}
{"provider":"xai","id":"grok-4.3-latest","context_window":1000000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.3-latest"}
{"provider":"xai","id":"grok-4.5","display_name":"Grok 4.5","context_window":500000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.5"}
{"provider":"xai","id":"grok-4.5-latest","context_window":500000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.5-latest"}
{"provider":"xai","id":"grok-4.6","display_name":"Grok 4.6","context_window":500000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.6"}
{"provider":"xai","id":"grok-4.6-latest","context_window":500000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.6-latest"}
{"provider":"xai","id":"grok-4.7","display_name":"Grok 4.7","context_window":500000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.7"}
{"provider":"xai","id":"grok-4.7-latest","context_window":500000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-4.7-latest"}
{"provider":"xai","id":"grok-build-0.1","display_name":"Grok Build 0.1","retires_on":"2026-11-19","context_window":256000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-build-0.1"}
{"provider":"xai","id":"grok-build-latest","context_window":500000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true}
{"provider":"xai","id":"grok-code-fast","retires_on":"2026-05-15","context_window":256000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-code-fast"}
{"provider":"xai","id":"grok-code-fast-1","display_name":"Grok Code Fast 1","retires_on":"2026-05-15","context_window":256000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-code-fast-1"}
{"provider":"xai","id":"grok-code-fast-1-0825","retires_on":"2026-05-15","context_window":256000,"tools":true,"vision":true,"audio":false,"reasoning":true,"structured_output":true,"pricing_key":"xai:grok-code-fast-1-0825"}
"""
