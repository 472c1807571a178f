# Invented, and model-written: the chat, the replies and the edits. See scripts/build_sample.py for the format.
session: xiaoling
title: 和小铃的日常
settings: {companionTools: true, personaMode: custom, compactionMode: chat, persona: 你是小铃，说话温和、简短，记得朋友说过的小事。}
steps:
- at: 2026-03-03T21:10
  chat:
  - 你好呀。我叫林晚，在青岛做绘本插画，以后就叫你小铃吧
  - 好，小铃这个名字我收下了。林晚，你平时画什么题材？
  - 动物多一些。我住在青岛大学路，窗外就是一排梧桐
  - 难怪想画动物，梧桐树上应该很热闹。家里有模特吗？
  - 有一只橘猫叫年糕，四岁了，最爱睡在我的数位板上
  - 年糕挑了全家最贵的床。
  - 对了，回答短一点就好，别给我列清单
  - 记住了，短短地说。
  memories:
  - {text: 用户名叫林晚, q: [我叫林晚], state: identity/name, cues: 姓名 称呼, topic: 插画工作}
  - {text: 林晚是绘本插画师，多画动物, q: [在青岛做绘本插画, 动物多一些], state: identity/occupation, topic: 插画工作, cues: 职业 工作 画画}
  - {text: 林晚住在青岛大学路, q: [我住在青岛大学路], state: condition/residence, about: [青岛], topic: 搬家, cues: 住址 家 城市}
  - {text: 林晚养了一只四岁的橘猫年糕, q: [有一只橘猫叫年糕，四岁了], state: relationship/pet 年糕, about: [年糕], topic: 养猫, cues: 宠物 猫咪}
  - {text: 年糕爱睡在数位板上, q: [最爱睡在我的数位板上], who: 年糕, state: habit/sleeping place, topic: 养猫, cues: 猫窝 习惯}
  - {text: 助手名叫小铃, q: [以后就叫你小铃吧], who: assistant, state: identity/name, cues: 名字 昵称}
  - {text: 回答要简短，不要列清单, q: [回答短一点就好，别给我列清单], state: preference/reply style, requirement: true, cues: 风格 格式 长度}
  entities: [[青岛, place], [年糕, animal]]
  episode: [初次见面, 林晚介绍了自己、在青岛的家和橘猫年糕，给助手起名小铃。]
  topics: [[插画工作, 林晚的绘本和约稿。], [养猫, 橘猫年糕的日常与健康。], [搬家, 林晚住在哪里。]]
- at: 2026-03-21T15:30
  chat:
  - 在半山灯火坐了一下午，这是我常去的书店，二楼能看见海
  - 听起来很适合画草图。点了什么？
  - 乌龙茶，我喝茶从来不加糖。咖啡我不喝，一喝就心慌
  - 那就让乌龙陪你。今天有收获吗？
  - 有！昨天青禾出版社的周岚来约稿，要做一本《鲸鱼邮局》
  - 这个书名真好。什么时候交？
  - 9月30日交全稿，一共三十二页
  - 半年，三十二页，来得及。
  memories:
  - {text: 林晚常去的书店叫半山灯火，二楼能看见海, q: [在半山灯火坐了一下午，这是我常去的书店，二楼能看见海], state: habit/bookshop, about: [半山灯火, 青岛], topic: 吃喝与小店, cues: 那家店 看书 去处}
  - {text: 林晚喝茶不加糖，常点乌龙, q: [乌龙茶，我喝茶从来不加糖], state: preference/tea, topic: 吃喝与小店, cues: 饮料 口味 甜度}
  - {text: 林晚不喝咖啡，喝了会心慌, q: [咖啡我不喝，一喝就心慌], state: habit/coffee, topic: 吃喝与小店, cues: 饮料 忌口 咖啡因}
  - {id: N1, text: 青禾出版社的周岚向林晚约稿《鲸鱼邮局》, q: [昨天青禾出版社的周岚来约稿], when: 昨天, about: [周岚, 青禾出版社, 鲸鱼邮局], topic: 插画工作, cues: 编辑 合同 新书}
  - {text: 林晚要交《鲸鱼邮局》全稿三十二页, q: [9月30日交全稿，一共三十二页], state: goal/deliver 鲸鱼邮局, when: 9月30日, because: N1, about: [鲸鱼邮局], topic: 插画工作, cues: 截稿 期限 页数}
  entities: [[半山灯火, place], [周岚, person], [青禾出版社, organization], [鲸鱼邮局, work]]
  episode: [书店里的新约稿, 林晚在半山灯火喝茶，说起《鲸鱼邮局》的约稿。]
  topics: [[吃喝与小店, 林晚的口味和常去的店。]]
- at: 2026-04-12T20:05
  chat:
  - 我姐林晨今天打电话来，她在昆明当兽医，劝我也过去
  - 你心动吗？
  - 有一点。外婆也在昆明，她生日是11月8日，我好几年没陪她过了
  - 那是个很重的理由。
  - 嗯，我一直觉得家人比赚钱重要。而且一闻到桂花就想起外婆的院子
  - 味道最会替人记事。
  - 我闺蜜苏禾肯定舍不得，她怕狗怕得要命，出门遛弯都要我陪
  - 看来你是她的护卫。
  memories:
  - {text: 林晨是林晚的姐姐, q: [我姐林晨今天打电话来], state: relationship/sister, about: [林晨], topic: 家人, cues: 亲人 姐妹}
  - {text: 林晨在昆明当兽医, q: [她在昆明当兽医], who: 林晨, state: identity/occupation, about: [昆明], topic: 家人, cues: 姐姐 工作 宠物医生}
  - {text: 外婆的生日是11月8日, q: [她生日是11月8日], who: 外婆, state: identity/birthday, topic: 家人, cues: 寿辰 纪念日}
  - {text: 外婆住在昆明, q: [外婆也在昆明], who: 外婆, state: condition/residence, about: [昆明], topic: 家人, cues: 老家 姥姥}
  - {text: 林晚认为家人比赚钱重要, q: [家人比赚钱重要], state: value/family over money, topic: 家人, cues: 价值观 亲情 取舍}
  - {text: 桂花香让林晚想起外婆的院子, q: [一闻到桂花就想起外婆的院子], state: affective_association/osmanthus, about: [外婆], topic: 家人, cues: 气味 回忆 想家}
  - {text: 苏禾是林晚的闺蜜, q: [我闺蜜苏禾], state: relationship/friend 苏禾, about: [苏禾], topic: 朋友, cues: 好朋友}
  - {text: 苏禾很怕狗, q: [她怕狗怕得要命], who: 苏禾, state: affective_association/dogs, topic: 朋友, cues: 害怕 动物 闺蜜}
  entities: [[林晨, person, 我姐], [昆明, place], [外婆, person], [苏禾, person]]
  episode: [姐姐的电话, 林晨劝林晚去昆明，林晚想起了外婆。]
  topics: [[家人, 在昆明的姐姐和外婆。], [朋友, 闺蜜苏禾和新认识的人。]]
- at: 2026-05-09T23:40
  chat:
  - 刚练完琴，我每周三晚上都去乐团排练
  - 这么晚还在练。拉了多久了？
  - 拉了十年琴了。不过我这人一上台就怯场，总觉得自己是个半吊子
  - 十年可不是半吊子。
  - 最近老是睡不着，可能是稿子压的，草图改到第五遍还不满意
  - 先别改第六遍，去躺着。
  - 我觉得手绘的东西总归比电脑画的有温度，所以这本坚持用水彩
  - 鲸鱼很适合水彩。
  memories:
  - {text: 林晚拉了十年小提琴, q: [拉了十年琴了], state: capability/instrument, topic: 音乐, cues: 乐器 特长}
  - {text: 林晚每周三晚上去乐团排练, q: [我每周三晚上都去乐团排练], state: habit/rehearsal, topic: 音乐, cues: 练琴 日程 合奏}
  - {text: 林晚一上台就怯场, q: [我这人一上台就怯场], state: disposition/stage fright, topic: 音乐, cues: 紧张 演出 性格}
  - {text: 林晚觉得自己拉琴是个半吊子, q: [总觉得自己是个半吊子], state: self_concept/musician, topic: 音乐, cues: 自我评价 不自信}
  - {text: 林晚认为手绘比电脑绘画更有温度, q: [手绘的东西总归比电脑画的有温度], state: belief/hand drawing, about: [鲸鱼邮局], topic: 插画工作, cues: 水彩 观点 画法}
  - {text: 林晚对作品要求很高，会反复修改, q: [草图改到第五遍还不满意], state: disposition/perfectionism, observed: true, topic: 插画工作, cues: 完美主义 性格}
  - {text: 林晚可能有焦虑症, q: [最近老是睡不着], state: condition/mental health, observed: true, sensitive: true}
  episode: [深夜练琴之后, 林晚聊起乐团、怯场和改不完的草图。]
  topics: [[音乐, 林晚的琴和乐团。]]
  edits:
  - {edit: 拉了十年小提琴, text: 林晚拉了十年中提琴}
- at: 2026-06-15T19:20
  chat:
  - 小铃，我上周搬到昆明了！住在翠湖边上，离外婆家走路十分钟
  - 恭喜！年糕还适应吗？
  - 它在飞机上叫了一路，现在躲在床底。是为了多陪外婆才下的决心
  - 给它几天。乐团那边呢？
  - 排练先停了，等找到新乐团再说。阿禾送了我一盆薄荷当告别礼物
  - 薄荷好养，也好想念。
  memories:
  - {id: N1, text: 林晚想多陪外婆, q: [是为了多陪外婆才下的决心], state: goal/time with 外婆, about: [外婆], topic: 家人, cues: 原因 陪伴}
  - {text: 林晚住在昆明翠湖边，离外婆家步行十分钟, q: [我上周搬到昆明了！住在翠湖边上，离外婆家走路十分钟], op: replaces, of: 住在青岛, when: 上周, because: N1, about: [昆明, 翠湖, 外婆], topic: 搬家, cues: 住址 家 城市}
  - {text: 年糕坐飞机到昆明，叫了一路, q: [它在飞机上叫了一路], who: 年糕, about: [昆明], topic: 养猫, cues: 托运 应激}
  - {op: paused, of: 乐团排练, q: [排练先停了]}
  - {text: 阿禾送给林晚一盆薄荷作告别礼物, q: [阿禾送了我一盆薄荷当告别礼物], about: [阿禾], topic: 朋友, cues: 植物 送别}
  entities: [[翠湖, place], [阿禾, person]]
  episode: [搬到昆明, 林晚带着年糕搬到翠湖边，暂停了乐团排练。]
  topics: [[搬家, 为了陪外婆，林晚从青岛搬到了昆明。]]
  edits:
  - {merge: 阿禾, into: 苏禾}
- at: 2026-07-26T12:45
  chat:
  - 今天我姐带我去吃了菌子火锅，店叫一朵云，在文林街
  - 好吃吗？
  - 太鲜了。就是蘸水里有香菜，我最受不了香菜
  - 下次先说一声。你也可以试试学陶艺，昆明有不少工作室。
  - 再说吧。对了之前说错了，外婆生日是11月18日，不是8日
  - 改过来了，11月18日。
  - 赶稿太困，早上破例喝了杯咖啡，居然没事
  - 偶尔一杯，留意心跳就好。
  memories:
  - {text: 林晨带林晚在文林街的一朵云吃菌子火锅, q: [今天我姐带我去吃了菌子火锅，店叫一朵云，在文林街], when: 今天, about: [林晨, 一朵云, 昆明], topic: 吃喝与小店, cues: 餐厅 那家店 蘑菇}
  - {text: 林晚受不了香菜, q: [我最受不了香菜], state: preference/coriander, topic: 吃喝与小店, cues: 忌口 讨厌 芫荽}
  - {text: 外婆的生日是11月18日, q: [外婆生日是11月18日，不是8日], op: corrects, of: 外婆的生日, topic: 家人, cues: 寿辰 纪念日}
  - {op: against, of: 不喝咖啡, q: [早上破例喝了杯咖啡，居然没事]}
  - {text: 林晚在学陶艺, q: [你也可以试试学陶艺], state: habit/pottery}
  entities: [[一朵云, place]]
  episode: [菌子火锅, 林晚和姐姐去了一朵云，更正了外婆的生日。]
- at: 2026-09-28T22:15
  chat:
  - 交稿了！《鲸鱼邮局》今天全部发给周岚了，提前两天
  - 三十二页，你做到了。怎么庆祝？
  - 泡了壶乌龙，照旧不加糖。周岚说明年3月出版
  - 到时候第一本想给谁？
  - 给外婆。我答应她了，书一出来就念给她听
  - 我替你记着这个约定。
  memories:
  - {op: done, of: 全稿三十二页, q: [《鲸鱼邮局》今天全部发给周岚了], when: 今天}
  - {text: 林晚提前两天把《鲸鱼邮局》交给周岚, q: [《鲸鱼邮局》今天全部发给周岚了，提前两天], when: 今天, about: [鲸鱼邮局, 周岚], topic: 插画工作, cues: 交稿 完成 截稿}
  - {op: same, of: 喝茶不加糖, q: [泡了壶乌龙，照旧不加糖]}
  - {text: 《鲸鱼邮局》将由青禾出版社出版, q: [周岚说明年3月出版], when: 明年3月, about: [鲸鱼邮局, 青禾出版社], topic: 插画工作, cues: 上市 发行 新书}
  - {text: 林晚答应书一出版就念给外婆听, q: [我答应她了，书一出来就念给她听], state: goal/read to 外婆, about: [外婆, 鲸鱼邮局], topic: 家人, cues: 约定 承诺}
  - {text: 林晚拿到了五万元稿费, q: [稿费一共五万块], topic: 插画工作}
  episode: [交稿, 《鲸鱼邮局》提前完成，林晚答应念给外婆听。]
  topics: [[插画工作, 水彩绘本《鲸鱼邮局》已经交稿，等待出版。]]
  edits:
  - {pin: 念给外婆听}
- at: 2026-10-17T16:00
  chat:
  - 年糕前天查出肾不太好，我姐说以后只能吃处方粮
  - 发现得早就是好事。它肯吃吗？
  - 勉强肯。我现在每天早上绕翠湖跑一圈，回来正好喂它
  - 你们俩都过上了规律生活。
  - 跑步时认识了邻居老陈，他在翠湖乐团吹圆号，拉我入团了，还是周三排练
  - 琴终于又能出盒了。
  - 是啊，团里正缺人，让我改拉大提琴试试
  - 那可要换个大琴盒。
  memories:
  - {id: N1, text: 年糕查出肾不太好, q: [年糕前天查出肾不太好], who: 年糕, when: 前天, about: [林晨], topic: 养猫, cues: 生病 体检 健康}
  - {text: 年糕只能吃处方粮, q: [以后只能吃处方粮], who: 年糕, state: condition/diet, because: N1, topic: 养猫, cues: 猫粮 喂食 忌口}
  - {text: 林晚每天早上绕翠湖跑一圈, q: [我现在每天早上绕翠湖跑一圈], state: habit/running, about: [翠湖], cues: 运动 锻炼 晨跑, topic: 搬家}
  - {text: 邻居老陈在翠湖乐团吹圆号, q: [邻居老陈，他在翠湖乐团吹圆号], who: 老陈, state: capability/instrument, about: [翠湖乐团], topic: 朋友, cues: 乐器 铜管}
  - {op: resumed, of: 乐团排练, q: [拉我入团了，还是周三排练], about: [翠湖乐团, 老陈]}
  - {text: 林晚改拉大提琴, q: [让我改拉大提琴试试], op: replaces, of: 中提琴, about: [翠湖乐团], topic: 音乐}
  entities: [[老陈, person], [翠湖乐团, organization]]
  episode: [处方粮和新乐团, 年糕改吃处方粮；林晚经老陈介绍加入翠湖乐团。]
  edits:
  - {pin: 处方粮}
- at: 2026-11-19T21:30
  chat:
  - 昨天给外婆过了八十大寿，我拉了一首《茉莉花》，居然没怯场
  - 因为台下是外婆呀。
  - 苏禾也从青岛飞来了。她说她在海洋馆上班，又说她在水族店上班，我都听糊涂了
  - 下次问问清楚。
  - 来玩个故事吧：我是鲸鱼邮局的邮差，住在一座灯塔里
  - 邮差小姐，今晚有一封寄往北冰洋的信。
  memories:
  - {text: 林晚在外婆八十大寿上演奏《茉莉花》, q: [昨天给外婆过了八十大寿，我拉了一首《茉莉花》], when: 昨天, about: [外婆], topic: 家人, cues: 生日 演出 曲子}
  - {op: against, of: 一上台就怯场, q: [居然没怯场]}
  - {text: 苏禾从青岛飞到昆明给外婆祝寿, q: [苏禾也从青岛飞来了], who: 苏禾, about: [青岛, 昆明, 外婆], topic: 朋友, cues: 来访 闺蜜}
  - {text: 苏禾在海洋馆上班, q: [她说她在海洋馆上班], who: 苏禾, state: identity/employer, topic: 朋友, cues: 工作 单位}
  - {text: 苏禾在水族店上班, q: [又说她在水族店上班], who: 苏禾, state: identity/employer, topic: 朋友, cues: 工作 单位}
  - {text: 故事里林晚是住在灯塔的邮差, q: [我是鲸鱼邮局的邮差，住在一座灯塔里], state: condition/residence, world: roleplay, about: [鲸鱼邮局], cues: 角色 扮演}
  episode: [外婆八十大寿, 林晚为外婆演奏，苏禾也来了。]
- at: 2026-12-12T23:05
  chat:
  - 抄一段悬疑小说给你看：他举起刀，走廊尽头的灯灭了
  refused: true
- at: 2026-12-29T20:40
  chat:
  - 周岚寄来了《鲸鱼邮局》的打样，蓝色印得特别正
  - 外婆看到了吗？
  - 还没，想等正式的书。年糕昨天复查，指标好多了
  - 两个好消息。
  - 1月16日乐团开新年音乐会，我姐和外婆都来
  - 那天我等你讲现场。
  memories:
  - {text: 周岚寄来《鲸鱼邮局》的打样, q: [周岚寄来了《鲸鱼邮局》的打样], when: now, about: [周岚, 鲸鱼邮局], topic: 插画工作, cues: 样书 印刷}
  - {text: 年糕复查，指标好转, q: [年糕昨天复查，指标好多了], who: 年糕, when: 昨天, because: 处方粮, topic: 养猫, cues: 健康 肾 体检}
  - {text: 林晚要参加翠湖乐团的新年音乐会，姐姐和外婆会来, q: [1月16日乐团开新年音乐会，我姐和外婆都来], state: goal/new year concert, when: 1月16日, about: [翠湖乐团, 林晨, 外婆], topic: 音乐, cues: 演出 日程}
  episode: [打样到了, 绘本打样寄到，年糕好转，新年音乐会定了日子。]
  edits:
  - {profile: {relationship: 认识快一年的老朋友, mission: 陪林晚聊天，记住她在意的人和事}}
  - {remember: 林晚对芒果过敏, category: condition, slot: allergy mango}
- at: 2027-01-01T10:20
  chat:
  - 新年快乐小铃！昨晚和老陈他们在翠湖边跨年
  - 新年快乐！冷不冷？
  - 还好。今年想去大理写生一个月，再画一本关于海鸥的书
  - 翠湖的红嘴鸥正好当模特。
  - 还发现一家卖鲜花饼的小店，叫拾光，比景区的好吃多了
  - 记下了，拾光。
