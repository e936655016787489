"""Each API's replies, whole and streamed, made of the types in its vendor's own client."""

from harness.loopback import STREAM, completion


def _sent(whole, events):
    if events is None:
        return 200, whole.model_dump(mode="json"), {}
    lines = (f"event: {event.type}\ndata: {event.model_dump_json()}\n\n" for event in events)
    return 200, "".join(lines).encode(), STREAM


def chat(text, *, thinking=None, thought=0, stream=False):
    details = {"completion_tokens_details": {"reasoning_tokens": thought}}
    usage = {"prompt_tokens": 400, "completion_tokens": 9 + thought} | details
    return completion(text, usage=usage, reasoning_content=thinking)


def anthropic(text, ending="end_turn", *, thinking=None, thought=0, stream=False, cut=0):
    """`cut` events are left off the stream's end."""
    from anthropic import types

    blocks = [types.TextBlock(type="text", text=text)]
    if thinking is not None:
        blocks.insert(0, types.ThinkingBlock(type="thinking", thinking=thinking, signature="s"))
    read = {"input_tokens": 100, "cache_creation_input_tokens": 200, "cache_read_input_tokens": 100}
    written = {"output_tokens": 9 + thought, "output_tokens_details": {"thinking_tokens": thought}}
    fields = {"id": "1", "type": "message", "role": "assistant", "model": "served-model"}
    whole = types.Message(content=blocks, stop_reason=ending, usage=read | written, **fields)
    start = types.Message(content=[], usage=read | {"output_tokens": 1}, **fields)
    events = [types.RawMessageStartEvent(type="message_start", message=start)]
    for index, block in enumerate(blocks):
        empty, content = block.model_copy(update={block.type: ""}), getattr(block, block.type)
        events.append(
            types.RawContentBlockStartEvent(type="content_block_start", index=index, content_block=empty)
        )
        for piece in (content[:3], content[3:]):
            delta = {"type": f"{block.type}_delta", block.type: piece}
            events.append(
                types.RawContentBlockDeltaEvent(type="content_block_delta", index=index, delta=delta)
            )
        events.append(types.RawContentBlockStopEvent(type="content_block_stop", index=index))
    events.append(
        types.RawMessageDeltaEvent(type="message_delta", delta={"stop_reason": ending}, usage=written)
    )
    events.append(types.RawMessageStopEvent(type="message_stop"))
    return _sent(whole, events[: len(events) - cut] if stream else None)


def responses(text, status="completed", reason=None, *, thinking=None, thought=0, stream=False, cut=0):
    from openai.types import responses as types

    part = types.ResponseOutputText(type="output_text", text=text, annotations=[])
    summary = [{"type": "summary_text", "text": thinking}] if thinking else []
    output = [
        types.ResponseReasoningItem(id="r", type="reasoning", summary=summary),
        types.ResponseOutputMessage(
            id="m", type="message", role="assistant", status="completed", content=[part]
        ),
    ]
    usage = types.ResponseUsage(
        input_tokens=400,
        input_tokens_details={"cached_tokens": 100, "cache_write_tokens": 200},
        output_tokens=9 + thought,
        output_tokens_details={"reasoning_tokens": thought},
        total_tokens=409 + thought,
    )
    whole = types.Response(
        **{"id": "1", "object": "response", "created_at": 1, "model": "served-model"},
        **{"parallel_tool_calls": False, "tool_choice": "auto", "tools": []},
        output=output,
        status=status,
        incomplete_details={"reason": reason} if status == "incomplete" else None,
        error={"code": "server_error", "message": "It broke."} if status == "failed" else None,
        usage=usage,
    )
    place = {"item_id": "m", "output_index": 1, "content_index": 0, "sequence_number": 0, "logprobs": []}
    events = [types.ResponseTextDeltaEvent(type="response.output_text.delta", delta=text, **place)]
    if stream:
        last = getattr(types, f"Response{status.title()}Event")
        events.append(last(type=f"response.{status}", response=whole, sequence_number=1))
    return _sent(whole, events[: len(events) - cut] if stream else None)


REPLIES = {"chat": chat, "responses": responses, "anthropic": anthropic}
