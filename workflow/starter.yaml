# `sie run` reads this file, on top of the workflow's defaults. Paths start from this folder.
# As it stands, it trains and scores three systems on the bundled demo corpus.

default:
  corpora: [demo]  # put `mine` here once you have filled it in below
  systems: [joint, or_0.025, baseline]

corpora:
  mine:
    train: data/train.jsonl  # a file, a folder or a list, in any format that `sie train` reads
    # test: data/test.jsonl  # cut from the training documents if left out
    # dev: data/dev.jsonl
    # gazetteers: {PLACE: data/places.txt}

# To tag a large collection: sie run results/collections/news.jsonl
# collections:
#   news: {model: results/mine/joint/model.sie, input: texts/}

# seed: 0
# vectors: google-bert/bert-base-cased
# svm: {cost: 0.1}
