task: cameramotion_cls
tag: cameramotion
dataset_path: !function lmms_eval_tasks.harness.hooks.dataset_path
dataset_kwargs: {load_from_disk: true}
test_split: test
output_type: generate_until
num_fewshot: 0
process_docs: !function utils.docs
doc_to_visual: !function utils.doc_to_visual
doc_to_text: !function utils.doc_to_text
doc_to_messages: !function utils.doc_to_messages
doc_to_target: gold
process_results: !function utils.process_results
reasoning_tags: none  # The parser tells reasoning from the answer, cut-off reasoning included.
generation_kwargs:
  max_new_tokens: 4096
  temperature: 0
  do_sample: false
  until: []
cluster_key: scene
metric_list:
  - {metric: instance_accuracy, aggregation: !function utils.aggregate, higher_is_better: true}
  - {metric: macro_f1, aggregation: !function utils.aggregate, higher_is_better: true}
  - {metric: weighted_f1, aggregation: !function utils.aggregate, higher_is_better: true}
  - {metric: unanswered_rate, aggregation: !function utils.aggregate, higher_is_better: false}
  - {metric: unfinished_rate, aggregation: !function utils.aggregate, higher_is_better: false}
  - {metric: failed_rate, aggregation: !function utils.aggregate, higher_is_better: false}
