# Invented, and model-written. This session is off: its messages are searchable, and none has been maintained.
session: release-notes
title: 发布 2.4 · release checklist
enabled: false
steps:
- at: 2026-12-18T10:05
  chat:
  - 相册服务 2.4 定在下周二发布，先把缩略图的缓存问题修掉
  - 好。缓存键现在包含图片尺寸吗？
  - 不包含，所以 NAS 上换了封面还是显示旧图
  - 把尺寸和修改时间都放进缓存键，再清一次旧缓存。
- at: 2026-12-22T16:40
  chat:
  - 2.4 is out. The thumbnail fix works, and p95 went from 480 ms to 130 ms.
  - Good. Shall I draft the release notes?
  - Yes, and mention that the rollback flag is ALBUM_LEGACY_CACHE.
  - Drafted, with the flag under "Rolling back".
