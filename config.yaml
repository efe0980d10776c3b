# Every setting of the workflow, which docs/workflow.md describes. A config.yaml in the working
# folder, --configfile and --config override these values, in that order.

# What `snakemake` makes when it is given no target.
default:
  corpora: [demo]
  systems: [joint, or_0.025, baseline]

seed: 0

# The shares of documents that are cut from the training data where a corpus lacks that split.
cut:
  dev: 0.1
  test: 0.2

# Pretrained input embeddings for the joint engine: a Hugging Face name, a folder or a file.
vectors:

# A pretrained transformer for the joint engine: a Hugging Face name or a folder. Its work on the
# training data is cut into so many jobs. `effort` is when it runs in tagging: fast, auto or full.
encoder:
encoder_shards: 4
effort: auto

# Each engine's options, which a corpus's entry may override. An empty value is the engine's own.
joint: {}
adaboost: {}
svm:
  folds:      # for the cross-validated threshold
  smoothing:  # of the odds ratio
  cost:       # the SVMs' C
  tolerance:  # liblinear's stopping rule
  margin:     # a token whose margin is above this is a boundary

# `or_auto` and its kin take the largest of these ε whose F1 is `within` so many points of the best.
auto:
  epsilons: [0.005, 0.01, 0.025, 0.05]
  within: 0.5

# What the target `study` compares. The metrics under `insample` also run without cross-fitting.
study:
  corpora: [jnlpba, conll2002-nl-traindev, wikiwars]
  metrics: [ic, cc, or]
  epsilons: [0.01, 0.025, 0.05]
  insample: [cc, or]
  engines: [joint, adaboost, baseline]

corpora:
  demo:
    bundled: true
    train: resources/demo/train.conll
    test: resources/demo/test.conll

  # Public corpora, which are downloaded. docs/workflow.md gives their credit and terms.
  jnlpba: {catalogue: jnlpba, pos: genia-pos}
  ncbi-disease: {catalogue: ncbi-disease, pos: genia-pos}
  conll2002-nl: {catalogue: conll2002-nl}
  conll2002-nl-traindev: {catalogue: conll2002-nl, train_on_dev: true}
  conll2002-es: {catalogue: conll2002-es}
  wikiwars: {catalogue: wikiwars, pos: conll2000, outermost: true}
  germeval2014: {catalogue: germeval2014}
  crossner-ai: {catalogue: crossner-ai}
  crossner-science: {catalogue: crossner-science}
  wnut17: {catalogue: wnut17}
  sec-filings: {catalogue: sec-filings}

  # Corpora that need a licence: put your own copies at these paths.
  conll2003-en:
    train: resources/conll2003-en/eng.train
    dev: resources/conll2003-en/eng.testa
    test: resources/conll2003-en/eng.testb
    hint: CoNLL-2003 English needs the Reuters licence. Its columns are word, POS, chunk and tag.
    adaboost:
      recognition: [words, orthography, affixes, pos, chunk, patterns, left, gazetteer, document]
  conll2003-de:
    train: resources/conll2003-de/deu.train
    dev: resources/conll2003-de/deu.testa
    test: resources/conll2003-de/deu.testb
    encoding: latin-1  # as distributed; take this out if your copy is UTF-8
    hint: CoNLL-2003 German needs the ECI licence. Its columns are word, lemma, POS, chunk and tag.
    adaboost:
      recognition:
        [words, orthography, affixes, pos, lemma, chunk, patterns, left, gazetteer, document]
      labelling:
        [words, orthography, affixes, pos, lemma, chunk, patterns, bag, length,
         training_gazetteer, gazetteer, triggers, document]
  tern2004:
    train: resources/tern2004/train
    test: resources/tern2004/test
    pos: conll2000
    outermost: true
    hint: TERN 2004 needs a licence from the LDC. Each folder takes files with inline TIMEX2 tags.

# Files of words and POS tags, for corpora that have no POS column.
pos_corpora:
  genia-pos: {catalogue: genia-pos}
  conll2000: {catalogue: conll2000}

# A table like workflow/catalogue.tsv to use in its place, such as one that names a mirror.
catalogue:

# Large collections to tag in shards, into results/collections/{name}.jsonl. For example:
#   news: {model: results/demo/joint/model.sie, input: texts/}
collections: {}
shard_mb: 64
