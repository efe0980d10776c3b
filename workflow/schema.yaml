$schema: https://json-schema.org/draft/2020-12/schema
description: >
  The workflow's settings. config.yaml has the defaults. sie/workflow/config.py adds a section
  for each engine's options, here and in a corpus's entry.
type: object
additionalProperties: false
properties:
  default:
    type: object
    additionalProperties: false
    properties:
      corpora: &names {type: array, items: {type: string}}
      systems: *names
  seed: {type: integer, minimum: 0}
  cut:
    type: object
    additionalProperties: false
    properties:
      dev: &share {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      test: *share
  vectors: &text {type: [string, "null"]}
  encoder: *text
  encoder_shards: {type: integer, minimum: 1, maximum: 10000}
  effort: {type: string, enum: [fast, auto, full]}
  auto:
    type: object
    additionalProperties: false
    properties:
      epsilons: &epsilons {type: array, items: *share, minItems: 1}
      within: {type: number, minimum: 0}
  study:
    type: object
    additionalProperties: false
    properties:
      corpora: *names
      metrics: &metrics {type: array, items: {type: string, enum: [ic, cc, or]}}
      epsilons: *epsilons
      insample: *metrics
      engines: *names
  corpora:
    type: object
    propertyNames: &name
      description: a name of letters, digits, - and _ (not catalogue, collections, pos or study)
      type: string
      pattern: ^(?!(catalogue|collections|pos|study)$)\w[\w-]*$
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        catalogue: *text
        train: &paths {type: [string, array, "null"], items: {type: string}}
        dev: *paths
        test: *paths
        bundled: {type: boolean}
        train_on_dev: {type: boolean}
        outermost: {type: boolean}
        missing: {type: string, enum: [auto, unknown, negative]}
        hint: *text
        format: *text
        encoding: *text
        labels: *names
        columns: *names
        pos: *text
        gazetteers: &lists {type: object, additionalProperties: {type: string}}
        triggers: *lists
        vectors: *text
        encoder: *text
        rules: *text
        teacher: *text
        unlabelled: *paths
        budget: {type: integer, minimum: 1}
  pos_corpora:
    type: object
    propertyNames: *name
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        catalogue: *text
        train: *text
        test: *text
        encoding: *text
  catalogue: *text
  collections:
    type: object
    propertyNames: *name
    additionalProperties:
      type: object
      additionalProperties: false
      required: [model, input]
      properties:
        model: {type: string}
        input: {type: [string, array], items: {type: string}}
        format: *text
        encoding: *text
        text_column: *text
        id_column: *text
        rules: *text
  shard_mb: {type: number, exclusiveMinimum: 0}
