# The layers of include/limpid, lowest first, each with its folders. A header may include only from its own layer and
# those below it. The compiled part has one translation unit for each layer.
set(limpid_layers core models global shap local proofs validation io report onnx)
set(limpid_core_folders core detail detail/call detail/columns detail/meaning detail/math detail/simd detail/text)
set(limpid_models_folders models detail/counters detail/forest detail/linear detail/maps detail/outputs detail/pipeline detail/sparse detail/trees)
set(limpid_global_folders global detail/correlation detail/effects detail/importance detail/scoring)
set(limpid_shap_folders shap detail/games detail/images detail/kernel_shap detail/partition detail/permutation_shap detail/shap
    detail/tree_shap)
set(limpid_local_folders local detail/agreement detail/anchor detail/boxes detail/cases detail/counterfactual detail/lime
    detail/reasons)
set(limpid_proofs_folders proofs detail/proofs)
set(limpid_validation_folders validation detail/challenger detail/evaluation detail/performance detail/periods
    detail/profiles detail/segments)
set(limpid_io_folders io detail/csv detail/files detail/formats detail/json detail/libsvm)
set(limpid_report_folders report report/plot detail/findings detail/html detail/results detail/study detail/svg)
set(limpid_onnx_folders detail/onnx)  # Its one public header is onnx.hpp.
