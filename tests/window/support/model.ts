// A model that a test plays by hand: each request waits until the test says what the reply is.
import { once } from "node:events";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { until } from "./wait";

export class PlayedModel {
  private waiting: ServerResponse[] = [];

  readonly listener: RequestListener = async (request: IncomingMessage, response) => {
    await once(request.resume(), "end");
    this.waiting.push(response.writeHead(200, { "content-type": "text/event-stream" }));
  };

  /** Sends a part of the reply, and leaves the rest to come. */
  async begin(delta: object) {
    const response = await until("a request to the model", () => this.waiting[0]);
    response.write(`data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
  }

  async say(delta: object) {
    await this.begin(delta);
    const last = {
      choices: [{ delta: {}, finish_reason: "stop" }],
      usage: { prompt_tokens: 1000, completion_tokens: 50 },
    };
    this.waiting.shift()?.end(`data: ${JSON.stringify(last)}\n\ndata: [DONE]\n\n`);
  }

  call(name: string, args: object) {
    return this.say({ tool_calls: [{ index: 0, id: name, function: { name, arguments: JSON.stringify(args) } }] });
  }
}
