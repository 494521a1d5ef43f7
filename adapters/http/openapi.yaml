openapi: 3.1.0
info:
  title: Slashsheet
  version: "1"
  description: Post a message with files, follow its progress, and fetch the attachments of its replies.
security:
  - token: []

paths:
  /api/v1/chats/{chat}/messages:
    parameters:
      - $ref: "#/components/parameters/Chat"
    post:
      operationId: postMessage
      summary: Post a message
      description: Posting the same message again under the same id runs nothing twice.
      parameters:
        - $ref: "#/components/parameters/Wait"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Posting"}
          application/x-www-form-urlencoded:
            schema: {$ref: "#/components/schemas/Posting"}
          multipart/form-data:
            schema:
              allOf:
                - $ref: "#/components/schemas/Posting"
                - properties:
                    file:
                      type: array
                      maxItems: 10
                      items: {type: string, contentMediaType: application/octet-stream}
      responses:
        "202":
          description: The message is stored and will be answered, even if the bot crashes.
          headers:
            Location: {schema: {type: string}}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Message"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Error", description: The id belongs to a different message.}
        "413": {$ref: "#/components/responses/Error", description: "The text or a file is too large, or there are too many files."}
        "415": {$ref: "#/components/responses/Error", description: The body is neither JSON nor a form.}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: listMessages
      summary: List the 50 messages that changed last, the answers to schedules among them
      responses:
        "200":
          description: The latest first.
          content:
            application/json:
              schema:
                type: object
                required: [messages]
                properties:
                  messages: {type: array, items: {$ref: "#/components/schemas/Message"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/chats/{chat}/messages/{id}:
    get:
      operationId: getMessage
      summary: Follow a message
      parameters:
        - $ref: "#/components/parameters/Chat"
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/Wait"
        - name: after
          in: query
          description: A `version` seen earlier. The wait then ends at the first change.
          schema: {type: string}
      responses:
        "200":
          description: The message as it stands.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Message"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/chats/{chat}/messages/{id}/replies/{reply}/attachments/{index}:
    get:
      operationId: getAttachment
      summary: Fetch an attachment
      parameters:
        - $ref: "#/components/parameters/Chat"
        - $ref: "#/components/parameters/Id"
        - {name: reply, in: path, required: true, schema: {type: integer, minimum: 0, maximum: 9999}}
        - {name: index, in: path, required: true, schema: {type: integer, minimum: 0, maximum: 9999}}
      responses:
        "200":
          description: The file.
          content:
            "*/*": {}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/commands:
    get:
      operationId: listCommands
      summary: List the commands that everyone has
      responses:
        "200":
          description: Common ones first.
          content:
            application/json:
              schema:
                type: object
                required: [commands]
                properties:
                  commands: {type: array, items: {$ref: "#/components/schemas/Command"}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/openapi.json:
    get:
      operationId: getDescription
      summary: Fetch this description
      security: []
      responses:
        "200":
          description: An OpenAPI document.
          content:
            application/json:
              schema: {type: object}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The bot's SLASHSHEET_API_TOKEN.}

  parameters:
    Chat:
      name: chat
      in: path
      required: true
      description: Any name. Files, history and settings stay in their chat.
      schema: {$ref: "#/components/schemas/Name"}
    Id:
      name: id
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Name"}
    Wait:
      name: wait
      in: query
      description: Seconds to wait for the message to finish. Check `status`, as the wait may end first.
      schema: {type: integer, minimum: 0, maximum: 60, default: 0}

  responses:
    Error:
      description: The request was refused.
      content: &error
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Invalid: {description: A field or parameter is invalid., content: *error}
    Unauthorized: {description: The token is missing or wrong., content: *error}
    NotFound: {description: "There is no such thing, or it has been erased.", content: *error}
    Unavailable: {description: "Try again after `Retry-After` seconds, with the same id.", content: *error}

  schemas:
    Name: {type: string, pattern: "^[A-Za-z0-9_][A-Za-z0-9_.@+-]{0,127}$"}
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string, description: What happened and what to do.}
    Posting:
      type: object
      properties:
        id: {$ref: "#/components/schemas/Name", description: Unique in the chat. Random by default.}
        text: {type: string, maxLength: 40000, description: A command or a question., examples: [/analyze]}
        user: {$ref: "#/components/schemas/Name", description: "Who is asking; `api` by default."}
        thread: {$ref: "#/components/schemas/Name", description: A separate conversation in the chat.}
    Message:
      type: object
      required: [id, url, status, progress, version, replies]
      properties:
        id: {$ref: "#/components/schemas/Name"}
        url: {type: string, format: uri-reference}
        status: {enum: [queued, running, ok, error], description: "`ok` and `error` are final."}
        progress: {type: string, description: The latest progress line.}
        version: {type: string, description: "Changes with the message; see `after`."}
        replies:
          type: array
          description: Usually one. There are two when a model goes on from a command's result.
          items: {$ref: "#/components/schemas/Reply"}
    Reply:
      type: object
      required: [ok, text, data, parts, attachments]
      properties:
        ok: {type: boolean}
        text: {type: string, description: The text and tables as plain text.}
        data: {type: object, description: "The result, as in `slashsheet run --json`."}
        parts:
          type: array
          description: The same content with its structure. Every string is literal text, never markup.
          items:
            oneOf:
              - $ref: "#/components/schemas/Text"
              - $ref: "#/components/schemas/Table"
              - $ref: "#/components/schemas/Button"
        attachments: {type: array, items: {$ref: "#/components/schemas/Attachment"}}
    Text:
      type: object
      required: [type, text, style]
      properties:
        type: {const: text}
        text: {type: string}
        style: {enum: [plain, bold, note, code]}
    Table:
      type: object
      required: [type, columns, rows]
      properties:
        type: {const: table}
        columns: {type: array, items: {type: string}}
        rows: {type: array, items: {type: array, items: {type: string}}}
    Button:
      type: object
      required: [type, label, command, upload]
      properties:
        type: {const: button}
        label: {type: string}
        command: {type: string, description: Post it as `text` to press the button.}
        upload: {type: boolean, description: The command needs a file attached.}
    Attachment:
      type: object
      required: [name, url]
      properties:
        name: {type: string}
        url: {type: string, format: uri-reference}
    Command:
      type: object
      required: [name, description, argument_hint, group, example, unavailable]
      properties:
        name: {type: string}
        description: {type: string}
        argument_hint: {type: string}
        group: {type: string}
        example: {type: string}
        unavailable: {type: string, description: Why it can't run; empty when it can.}
