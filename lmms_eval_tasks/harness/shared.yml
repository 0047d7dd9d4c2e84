# What every camera-motion task includes. The path changes with the data, so --use_cache never serves stale replies.
dataset_path: !function lmms_eval_tasks.harness.config.dataset_path
dataset_kwargs:
  load_from_disk: true
test_split: test
output_type: generate_until
doc_to_target: gold
num_fewshot: 0
cluster_key: scene
reasoning_tags: none  # Our parsers tell reasoning from the answer, cut-off reasoning included.
generation_kwargs:
  max_new_tokens: 4096  # The most that claude passes on, and it leaves a server with 8k of context room for the frames.
  temperature: 0
  do_sample: false
  until: []
lmms_eval_specific_kwargs:
  # Of a flat list of images, these keep the first.
  videollama3: {container: list}
  plm: {container: list}
  # These take a sequence of frames only as a video file.
  llava_vid: {container: mp4}
  llama_vid: {container: mp4}
  auroracap: {container: mp4}
metadata:
  # With these, llava_onevision takes the 8 images as one video.
  task_type: video
  sample_frames: 8
