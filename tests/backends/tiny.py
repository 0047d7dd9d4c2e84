"""Real architectures and processors with a few thousand random weights."""

import numpy as np
import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from .stamps import name_tensor, reply

PLAIN = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
TEXT = {
    "vocab_size": 300,
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 1,
    "num_key_value_heads": 1,
    "bos_token_id": None,
    "eos_token_id": None,
}
VISION = {"hidden_size": 16, "intermediate_size": 16}
TILES = VISION | {"num_hidden_layers": 1, "num_attention_heads": 1, "image_size": 336, "patch_size": 84}
TILE = PLAIN | {"size": {"height": 336, "width": 336}}


def tokenizer(**special):
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({letter: index for index, letter in enumerate(letters)}, []))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    return hf.PreTrainedTokenizerFast(
        tokenizer_object=core, eos_token="<|im_end|>", pad_token="<|endoftext|>", extra_special_tokens=special
    )


def template(image, video):
    return (
        "{% for m in messages %}{% if m.content is string %}{{ m.content }}{% else %}{% for part in m.content %}"
        f"{{% if part.type == 'image' %}}{image}{{% elif part.type == 'video' %}}{video}"
        "{% else %}{{ part.text }}{% endif %}{% endfor %}{% endif %}<|im_end|>{% endfor %}"
    )


def _qwen(model, processor, video_processor, patch_size, text, vision):
    names = {"image": "image_pad", "video": "video_pad", "vision_start": "vision_start", "vision_end": "vision_end"}
    words = tokenizer(**{f"{name}_token": f"<|{token}|>" for name, token in names.items()})
    sizes = {"patch_size": patch_size}
    config = model.config_class(
        text_config=TEXT | {"rope_parameters": {"rope_type": "default", "mrope_section": [2, 3, 3]}} | text,
        vision_config=VISION | sizes | {"depth": 1, "num_heads": 1, "out_hidden_size": 16} | vision,
        **{f"{name}_token_id": getattr(words, f"{name}_token_id") for name in names},
    )
    return model(config), processor(
        image_processor=hf.Qwen2VLImageProcessor(**PLAIN, **sizes),
        video_processor=video_processor(**PLAIN, **sizes),
        tokenizer=words,
        chat_template=template(*(f"<|vision_start|><|{kind}_pad|><|vision_end|>" for kind in ("image", "video"))),
    )


def qwen2_5_vl():
    classes = hf.Qwen2_5_VLForConditionalGeneration, hf.Qwen2_5_VLProcessor, hf.Qwen2VLVideoProcessor
    return _qwen(*classes, 14, {}, {"fullatt_block_indexes": []})


def qwen3_vl():
    classes = hf.Qwen3VLForConditionalGeneration, hf.Qwen3VLProcessor, hf.Qwen3VLVideoProcessor
    return _qwen(*classes, 16, {"head_dim": 16}, {"deepstack_visual_indexes": []})


def qwen3_5():
    classes = hf.Qwen3_5ForConditionalGeneration, hf.Qwen3VLProcessor, hf.Qwen3VLVideoProcessor
    return _qwen(*classes, 16, {"head_dim": 16, "layer_types": ["full_attention"]}, {})


def internvl():
    words = tokenizer(
        start_image_token="<img>", end_image_token="</img>", context_image_token="<IMG_CONTEXT>", video_token="<video>"
    )
    config = hf.InternVLConfig(
        text_config=TEXT | {"model_type": "qwen2"}, vision_config=TILES, image_token_id=words.context_image_token_id
    )
    return hf.InternVLForConditionalGeneration(config), hf.InternVLProcessor(
        image_processor=hf.GotOcr2ImageProcessor(**TILE),
        video_processor=hf.InternVLVideoProcessor(**TILE),
        tokenizer=words,
        image_seq_length=4,
        chat_template=template("<IMG_CONTEXT>", "<video>"),
    )


def llava():
    words, grid = tokenizer(image_token="<image>", video_token="<video>"), {"image_grid_pinpoints": [[336, 336]]}
    config = hf.LlavaOnevisionConfig(
        text_config=TEXT | {"model_type": "qwen2"},
        vision_config=TILES | {"model_type": "siglip_vision_model"},
        image_token_index=words.image_token_id,
        video_token_index=words.video_token_id,
        **grid,
    )
    return hf.LlavaOnevisionForConditionalGeneration(config), hf.LlavaOnevisionProcessor(
        image_processor=hf.LlavaOnevisionImageProcessor(**TILE, **grid),
        video_processor=hf.LlavaOnevisionVideoProcessor(**TILE),
        tokenizer=words,
        num_image_tokens=16,
        vision_feature_select_strategy="full",
        chat_template=template("<image>", "<video>"),
    )


def save(build, folder):
    if not folder.exists():
        torch.manual_seed(0)
        for part in build():
            part.save_pretrained(folder)
    return folder


def report_frames(patch, folder):
    """Make `generate` run one real step, and then reply with the frames that it was given."""
    stock, words = hf.GenerationMixin.generate, hf.AutoTokenizer.from_pretrained(folder)

    def generate(model, **inputs):
        stock(model, **inputs | {"max_new_tokens": 1})
        seen = _name_patches(model.config, inputs) if "qwen" in model.config.model_type else [_name_tiles(inputs)]
        replies = words([reply(names) for names in seen], padding=True, return_tensors="pt").input_ids
        return torch.cat([inputs["input_ids"], replies], dim=1)

    patch.setattr(hf.GenerationMixin, "generate", generate)


def _name_tiles(inputs):
    if "pixel_values_videos" in inputs:
        return [name_tensor(frame[:, 0, 0]) for frame in inputs["pixel_values_videos"][0]]
    return [name_tensor(image.reshape(-1, 3, 336, 336)[0, :, 0, 0]) for image in inputs.get("pixel_values", [])]


def _name_patches(config, inputs):
    """For each prompt of a batch. A patch spans two frames of a video, or an image twice; four make a token."""
    is_video = "pixel_values_videos" in inputs
    kind, patches = ("video", inputs["pixel_values_videos"]) if is_video else ("image", inputs.get("pixel_values"))
    ends = (inputs["input_ids"] == getattr(config, f"{kind}_token_id")).sum(dim=1).cumsum(dim=0).numpy() * 4
    seen, start = [[] for _ in ends], 0
    for steps, height, width in [] if patches is None else inputs[f"{kind}_grid_thw"].tolist():
        for _ in range(steps):
            corners = patches[start].reshape(3, 2, -1)[:, : 1 + is_video, 0].T
            seen[np.searchsorted(ends, start, side="right")] += map(name_tensor, corners)
            start += height * width
    return seen
