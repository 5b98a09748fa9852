"""The works that a methods paragraph can cite."""

import re

_WORKS = (
    "Asuncion, A., Welling, M., Smyth, P., and Teh, Y. W. (2009). On smoothing and inference for "
    "topic models. Proceedings of the Conference on Uncertainty in Artificial Intelligence.",
    "Bell, R. M., and McCaffrey, D. F. (2002). Bias reduction in standard errors for linear "
    "regression with multi-stage samples. Survey Methodology, 28(2), 169–181.",
    "Benjamini, Y., and Hochberg, Y. (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. Journal of the Royal Statistical Society, Series B, "
    "57(1), 289–300.",
    "Bischof, J. M., and Airoldi, E. M. (2012). Summarizing topical content with word frequency "
    "and exclusivity. Proceedings of the International Conference on Machine Learning.",
    "Dunning, T. (1993). Accurate methods for the statistics of surprise and coincidence. "
    "Computational Linguistics, 19(1), 61–74.",
    "Genovese, C. R., Roeder, K., and Wasserman, L. (2006). False discovery control with p-value "
    "weighting. Biometrika, 93(3), 509–524.",
    "Grootendorst, M. (2022). BERTopic: neural topic modeling with a class-based TF-IDF procedure. "
    "arXiv:2203.05794.",
    "Mimno, D., Wallach, H. M., Talley, E., Leenders, M., and McCallum, A. (2011). Optimizing "
    "semantic coherence in topic models. Proceedings of the Conference on Empirical Methods in "
    "Natural Language Processing, 262–272.",
    "Monroe, B. L., Colaresi, M. P., and Quinn, K. M. (2008). Fightin’ words: lexical feature "
    "selection and evaluation for identifying the content of political conflict. Political "
    "Analysis, 16(4), 372–403.",
    "Rennie, J. D. M. (2005). Using a log-log distribution to model term frequency rates. "
    "Unpublished note.",
    "Roberts, M. E., Stewart, B. M., and Airoldi, E. M. (2016). A model of text for "
    "experimentation in the social sciences. Journal of the American Statistical Association, "
    "111(515).",
)


def references(paragraph: str) -> list[str]:
    """The works that `paragraph` cites by their first author and year, in alphabetical order."""

    def is_cited(work: str) -> bool:
        author, year = work.split(",")[0], work.split("(")[1][:4]
        return re.search(rf"\b{author}\b[^()]* {year}\b", paragraph) is not None

    return [work for work in _WORKS if is_cited(work)]
