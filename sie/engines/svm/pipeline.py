"""All the stages in one process. The workflow runs the same functions as cached jobs."""

from sie.data.examples import Examples
from sie.engines.svm.classifiers import fit_label
from sie.engines.svm.counts import count_words
from sie.engines.svm.engine import SvmEngine, assemble
from sie.engines.svm.features import extract_features
from sie.engines.svm.filtering import filter_training
from sie.engines.svm.options import DEFAULT_FILTER, Options
from sie.engines.svm.stop_lists import choose_stop_lists
from sie.settings import Settings
from sie.support import progress


def run_stages(data: Examples, settings: Settings) -> SvmEngine:
    options = settings.applied_to(Options())
    counts = count_words(data, settings.seed, options.folds)
    lists = choose_stop_lists(counts, *settings.stop_filter(*DEFAULT_FILTER), options.smoothing)
    kept = filter_training(data, counts, lists, settings.cross_fit)
    instances = extract_features(data.tokens, kept)
    fitted = []
    for label in range(len(counts.labels)):
        progress.report("Fitting SVMs", label, len(counts.labels))
        fitted.append(fit_label(instances, label, options.cost, options.tolerance, settings.seed))
    progress.report("Fitting SVMs", len(fitted), len(fitted))
    return assemble(data.spans, lists, instances, fitted, options.margin)
