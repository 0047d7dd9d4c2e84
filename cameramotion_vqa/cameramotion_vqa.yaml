task: cameramotion_vqa
tag: cameramotion
include: ../lmms_eval_tasks/harness/shared.yml
process_docs: !function utils.docs
doc_to_visual: !function utils.doc_to_visual
doc_to_text: !function utils.doc_to_text
process_results: !function utils.process_results
metric_list:
  - metric: answer_accuracy
    aggregation: !function utils.answer_accuracy
    higher_is_better: true
  - metric: unanswered_rate
    aggregation: !function utils.unanswered_rate
    higher_is_better: false
  - metric: failed_rate
    aggregation: !function utils.failed_rate
    higher_is_better: false
