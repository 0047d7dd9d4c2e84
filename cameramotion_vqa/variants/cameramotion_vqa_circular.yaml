include: ../cameramotion_vqa.yaml
task: cameramotion_vqa_circular
tag: cameramotion_probes
process_docs: !function ../utils.circular_docs
