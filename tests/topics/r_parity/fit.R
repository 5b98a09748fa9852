# Invents a corpus, fits it with R's stm, and writes the files that the parity tests read.
# Run it in this folder: Rscript fit.R
library(stm)
set.seed(1)
K <- 4; V <- 90; D <- 160

meta <- data.frame(arm = rep(c("control", "treated"), D / 2), day = sample(100, D, replace = TRUE))
treated <- meta$arm == "treated"
topics <- matrix(rgamma(K * V, 0.3), K) + 0.002
wording <- matrix(ifelse(runif(K * V) < 0.1, 4, 1), K) # what the treated arm says more often
eta <- matrix(rnorm(D * K), D) + cbind(treated, meta$day / 50 - 1, 0, 0)
counts <- t(sapply(seq_len(D), function(d) {
  words <- prop.table(if (treated[d]) topics * wording else topics, 1)
  rmultinom(1, sample(200:600, 1), exp(eta[d, ]) %*% words)
}))
vocab <- sprintf("w%02d", seq_len(V))
documents <- lapply(seq_len(D), function(d) rbind(which(counts[d, ] > 0), counts[d, counts[d, ] > 0]))

fit <- function(...) {
  stm(documents, vocab, K, prevalence = ~ arm + s(day, df = 4), data = meta, verbose = FALSE, ...)
}
write <- function(name, ...) {
  jsonlite::write_json(list(...), name, digits = I(7), auto_unbox = TRUE)
}
plain <- fit()
content <- fit(content = ~arm)

# stm orders a pair of words by where they first come in any topic, so put each topic first.
coherence <- function(k) {
  plain$beta$logbeta[[1]] <- plain$beta$logbeta[[1]][c(k, k), ]
  semanticCoherence(plain, documents)[1]
}

write("corpus.json", vocabulary = vocab, counts = counts, metadata = as.list(meta))
effects <- summary(estimateEffect(~ arm + s(day, df = 4), plain, meta, nsims = 200))$tables
write(
  "plain.json",
  version = as.character(packageVersion("stm")),
  initial_logbeta = fit(max.em.its = 0)$beta$logbeta[[1]],
  design = as.matrix(plain$settings$covariates$X),
  bounds = plain$convergence$bound,
  logbeta = plain$beta$logbeta[[1]],
  theta = plain$theta,
  gamma = plain$mu$gamma,
  sigma = plain$sigma,
  labels = labelTopics(plain)[c("prob", "frex", "lift", "score")],
  exclusivity = exclusivity(plain),
  semantic_coherence = sapply(seq_len(K), coherence),
  effect = sapply(effects, function(table) table["armtreated", 1]),
  effect_error = sapply(effects, function(table) table["armtreated", 2])
)
write(
  "content.json",
  bounds = content$convergence$bound,
  logbeta = content$beta$logbeta,
  labels = labelTopics(content)[c("topics", "covariate", "interaction")]
)
# A workspace as people save one: a model among other objects.
save(meta, content, vocab, K, file = "content.RData", compress = "xz")
small <- list(beta = plain$beta, vocab = vocab, theta = plain$theta[1:5, ], settings = plain$settings["dim"])
other <- small
save(small, other, file = "two.RData", compress = "xz")
