# The tools, resources and prompts that the official MCP conformance scenarios call for.
server: {name: conformance-fixture, version: 1.0.0}

types:
  Name:
    type: object
    properties:
      name: {type: string}
    required: [name]
  Confirmation:
    type: object
    properties:
      ok: {type: boolean}
    required: [ok]

tools:
  - {name: test_simple_text, description: Returns text.}
  - {name: test_image_content, description: Returns an image.}
  - {name: test_audio_content, description: Returns audio.}
  - {name: test_embedded_resource, description: Returns a resource.}
  - {name: test_multiple_content_types, description: Returns one of each.}
  - {name: test_error_handling, description: Fails.}
  - {name: test_tool_with_progress, description: Reports progress.}
  - {name: test_tool_with_logging, description: Logs., logs: true}
  - {name: test_logging_tool, description: Logs., logs: true}
  - {name: test_missing_capability, description: Needs sampling., needs: [sampling]}

  - name: json_schema_2020_12_tool
    description: Has the keywords that must survive in tools/list.
    inputSchema:
      $schema: https://json-schema.org/draft/2020-12/schema
      type: object
      $defs:
        address:
          $anchor: addressDef
          type: object
          properties: {street: {type: string}, city: {type: string}}
      properties:
        name: {type: string}
        address: {$ref: '#/$defs/address'}
        contactMethod: {type: string, enum: [phone, email]}
        phone: {type: string}
        email: {type: string}
      allOf:
        - anyOf: [{required: [phone]}, {required: [email]}]
      if: {properties: {contactMethod: {const: phone}}, required: [contactMethod]}
      then: {required: [phone]}
      else: {required: [email]}
      additionalProperties: false

  - name: test_custom_headers
    description: Has an argument that is mirrored in a header.
    inputSchema:
      type: object
      properties:
        region: {type: string, x-mcp-header: Region}
      required: [region]

  - name: test_sampling
    description: Asks the client's model.
    needs: [sampling]
    inputSchema:
      type: object
      properties:
        prompt: {type: string}
      required: [prompt]

  - name: test_elicitation
    description: Asks the user.
    needs: [elicitation]
    inputSchema:
      type: object
      properties:
        message: {type: string}
      required: [message]
    forms:
      user:
        type: object
        properties:
          username: {type: string, description: User's response}
          email: {type: string, description: User's email address}
        required: [username, email]

  - name: test_elicitation_sep1034_defaults
    description: Asks with a default of each type.
    needs: [elicitation]
    forms:
      profile:
        type: object
        properties:
          name: {type: string, default: John Doe}
          age: {type: integer, default: 30}
          score: {type: number, default: 95.5}
          status: {type: string, enum: [active, inactive, pending], default: active}
          verified: {type: boolean, default: true}

  - name: test_elicitation_sep1330_enums
    description: Asks with each kind of choice.
    needs: [elicitation]
    forms:
      choices:
        type: object
        properties:
          untitledSingle: {type: string, enum: &options [option1, option2, option3]}
          titledSingle:
            type: string
            oneOf: &titled
              - {const: value1, title: First}
              - {const: value2, title: Second}
              - {const: value3, title: Third}
          legacyEnum: {type: string, enum: [opt1, opt2, opt3], enumNames: [One, Two, Three]}
          untitledMulti: {type: array, items: {type: string, enum: *options}}
          titledMulti: {type: array, items: {anyOf: *titled}}

  - name: test_streaming_elicitation
    description: Asks for a name.
    forms: &name
      user_name: {$ref: '#/types/Name'}
  - {name: test_input_required_result_elicitation, description: Asks for a name., forms: *name}
  - {name: test_input_required_result_sampling, description: Asks the model.}
  - {name: test_input_required_result_list_roots, description: Asks for the roots.}
  - {name: test_input_required_result_multiple_inputs, description: Asks three things at once., forms: *name}
  - {name: test_input_required_result_capabilities, description: Asks whatever the client can answer., forms: *name}
  - name: test_input_required_result_request_state
    description: Asks for a confirmation.
    forms: &confirm
      confirm: {$ref: '#/types/Confirmation'}
  - {name: test_input_required_result_tampered_state, description: Asks for a confirmation., forms: *confirm}
  - name: test_input_required_result_multi_round
    description: Asks one thing after another.
    forms:
      step1: {$ref: '#/types/Name'}
      step2:
        type: object
        properties:
          color: {type: string}
        required: [color]

resources:
  - {name: static_text, uri: "test://static-text", description: Text., mimeType: text/plain}
  - {name: static_binary, uri: "test://static-binary", description: An image., mimeType: image/png}
  - {name: watched, uri: "test://watched-resource", description: Takes subscriptions., mimeType: text/plain, subscribe: true}
  - {name: data, uriTemplate: "test://template/{id}/data", description: Data by id., mimeType: application/json}

prompts:
  - {name: test_simple_prompt, description: Has no arguments.}
  - name: test_prompt_with_arguments
    description: Repeats its arguments.
    arguments:
      - {name: arg1, description: The first., required: true}
      - {name: arg2, description: The second., required: true}
    complete: [arg1]
  - name: test_prompt_with_embedded_resource
    description: Embeds a resource.
    arguments:
      - {name: resourceUri, description: What to embed., required: true}
  - {name: test_prompt_with_image, description: Shows an image.}
  - name: test_input_required_result_prompt
    description: Asks for its context.
    forms:
      user_context:
        type: object
        properties:
          context: {type: string}
        required: [context]
