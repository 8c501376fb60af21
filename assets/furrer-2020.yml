# Figures from Furrer, Cornelius and Rinaldi 2020, "Parallel sequence tagging for concept
# recognition", which `parallel-cr study` shows beside its own. Table 3 is in craft.yml.

# Table 1: F1 of the simplified annotations of CRAFT's 67 training articles.
simplification:
  first-span keep-shorter:
    {CHEBI: 0.9979, CL: 0.9706, GO_BP: 0.9607, GO_CC: 0.9811, GO_MF: 0.9974,
     MOP: 0.9967, NCBITaxon: 0.9996, PR: 0.9624, SO: 0.9829, UBERON: 0.9792}
  first-span keep-longer:
    {CHEBI: 0.9980, CL: 0.9720, GO_BP: 0.9626, GO_CC: 0.9813, GO_MF: 0.9974,
     MOP: 0.9967, NCBITaxon: 0.9996, PR: 0.9627, SO: 0.9831, UBERON: 0.9798}
  full-span keep-longer:
    {CHEBI: 0.9972, CL: 0.9574, GO_BP: 0.9587, GO_CC: 0.9801, GO_MF: 0.9974,
     MOP: 0.9967, NCBITaxon: 0.9995, PR: 0.9619, SO: 0.9816, UBERON: 0.9776}
  last-span keep-longer:
    {CHEBI: 0.9974, CL: 0.9692, GO_BP: 0.9570, GO_CC: 0.9785, GO_MF: 0.9974,
     MOP: 0.9967, NCBITaxon: 0.9996, PR: 0.9618, SO: 0.9825, UBERON: 0.9780}

# Table 2: the best strategies in cross-validation by SER, and by F1 where that differs.
best_strategies:
  CHEBI: {ser: [spans-first]}
  CHEBI_EXT: {ser: [ids-first]}
  CL: {ser: [spans-first]}
  CL_EXT: {ser: [ids-first]}
  GO_BP: {ser: [spans-first]}
  GO_BP_EXT: {ser: [ids-first]}
  GO_CC: {ser: [spans-first]}
  GO_CC_EXT: {ser: [spans-first]}
  GO_MF: {ser: [spans-first, ids-first]}
  GO_MF_EXT: {ser: [spans-first]}
  MOP: {ser: [spans-first, ids-first]}
  MOP_EXT: {ser: [ids-first]}
  NCBITaxon: {ser: [ids-first]}
  NCBITaxon_EXT: {ser: [ids-first]}
  PR: {ser: [spans-only], f1: [spans-first]}
  PR_EXT: {ser: [spans-first]}
  SO: {ser: [spans-first]}
  SO_EXT: {ser: [ids-first]}
  UBERON: {ser: [spans-first]}
  UBERON_EXT: {ser: [spans-first]}

# Table 4: concepts of the 30 test articles that no training article has, their mentions, and a
# strategy's precision and recall on them. A strategy that predicted no such concept is absent.
# spans-only scores as spans-first does.
unseen:
  CHEBI: {concepts: 110, mentions: 447, spans-first: [0.7747, 0.5199], ids-first: [0.8805, 0.0867]}
  CHEBI_EXT: {concepts: 134, mentions: 538, spans-first: [0.6265, 0.5462], ids-first: [0.7131, 0.0530]}
  CL: {concepts: 52, mentions: 484, spans-first: [0.8817, 0.2222], ids-first: [0.8750, 0.0723]}
  CL_EXT: {concepts: 52, mentions: 484, spans-first: [0.6900, 0.2338], ids-first: [0.4326, 0.0152]}
  GO_BP: {concepts: 120, mentions: 484, spans-first: [0.6170, 0.1402], ids-first: [0.7466, 0.0524]}
  GO_BP_EXT: {concepts: 126, mentions: 508, spans-first: [0.2699, 0.1621], ids-first: [0.4243, 0.0175]}
  GO_CC: {concepts: 32, mentions: 184, spans-first: [0.6343, 0.1965], ids-first: [0.4956, 0.0458]}
  GO_CC_EXT: {concepts: 36, mentions: 231, spans-first: [0.5158, 0.1853], ids-first: [0.3375, 0.0058]}
  GO_MF: {concepts: 1, mentions: 1}
  GO_MF_EXT: {concepts: 73, mentions: 416, spans-first: [0.5366, 0.1393], ids-first: [0.5329, 0.0090]}
  MOP: {concepts: 2, mentions: 2}
  MOP_EXT: {concepts: 2, mentions: 2}
  NCBITaxon: {concepts: 40, mentions: 87, spans-first: [0.3805, 0.2974], ids-first: [0.7346, 0.1689]}
  NCBITaxon_EXT: {concepts: 44, mentions: 95, spans-first: [0.4070, 0.3342], ids-first: [0.7363, 0.1163]}
  PR: {concepts: 278, mentions: 4782, spans-first: [0.8170, 0.7350], ids-first: [0.7402, 0.1200]}
  PR_EXT: {concepts: 309, mentions: 5156, spans-first: [0.8286, 0.7230], ids-first: [0.6852, 0.0909]}
  SO: {concepts: 16, mentions: 101, spans-first: [0.0962, 0.0571], ids-first: [1.0000, 0.0198]}
  SO_EXT: {concepts: 25, mentions: 123, spans-first: [0.1586, 0.2579], ids-first: [0.9345, 0.1823]}
  UBERON: {concepts: 203, mentions: 1297, spans-first: [0.7246, 0.2447], ids-first: [0.5913, 0.0342]}
  UBERON_EXT: {concepts: 207, mentions: 1308, spans-first: [0.7142, 0.2555], ids-first: [0.5342, 0.0225]}
