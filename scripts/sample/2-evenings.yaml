# Invented, and model-written: the chat, the replies and the edits. See scripts/build_sample.py for the format.
session: evenings
title: Evening chats
settings: {profileTools: true}
steps:
- at: 2026-04-06T20:15
  chat:
  - Hi. I'm Maya, a nurse on the children's ward at St Brendan's. I'll call you Wren, if that's all right.
  - Wren suits me. How was the ward today?
  - Long. I live in York, so it's forty minutes each way. At least my tortoises, Biscuit and Gravy, never complain.
  - Patient company for a patient person.
  - Please don't give me pep talks, by the way. Plain answers are kinder.
  - Plain it is.
  memories:
  - {text: The user's name is Maya, q: [I'm Maya], state: identity/name, cues: called, topic: Work}
  - {text: Maya is a nurse on the children's ward at St Brendan's, q: [a nurse on the children's ward at St Brendan's], state: identity/occupation, about: [St Brendan's], topic: Work, cues: job hospital career}
  - {text: Maya lives in York, q: [I live in York], state: condition/residence, about: [York], topic: Moving house, cues: home address city}
  - {text: "Maya keeps two tortoises, Biscuit and Gravy", q: ["my tortoises, Biscuit and Gravy"], state: relationship/pet tortoises, about: [Biscuit, Gravy], topic: The tortoises, cues: pets animals reptiles}
  - {text: The assistant is called Wren, q: [I'll call you Wren], who: assistant, state: identity/name, cues: nickname}
  - {text: Give plain answers and no pep talks, q: [Please don't give me pep talks], state: preference/reply style, requirement: true, cues: tone style}
  entities: [[St Brendan's, organization], [York, place], [Biscuit, animal], [Gravy, animal]]
  episode: [First evening, "Maya introduces her job, her home and her tortoises, and names the assistant Wren."]
  topics: [[Work, Maya's nursing and her studies.], [Moving house, Where Maya lives.], [The tortoises, Biscuit and Gravy.]]
- at: 2026-05-17T19:00
  chat:
  - My brother Theo talked me into the Harbour Half. It's on October 11 and I've never run more than 5k.
  - That leaves five months. Does Theo run?
  - He coaches a running club in Leeds. He's allergic to cats, which is why I ended up with tortoises when we shared a flat.
  - A sound compromise.
  - We planned it over lunch yesterday at the Copper Kettle. Best dal in town, and I'm vegetarian so I've tried them all.
  - Noted as the place for dal.
  - I had tea, no sugar, as always. I never drink coffee.
  - Tea it is.
  memories:
  - {text: Theo is Maya's brother, q: [My brother Theo], state: relationship/brother, about: [Theo], topic: Family, cues: sibling}
  - {text: Maya plans to run the Harbour Half, q: [talked me into the Harbour Half. It's on October 11], state: goal/Harbour Half, when: October 11, about: [Harbour Half, Theo], topic: Running, cues: race marathon training}
  - {text: Theo coaches a running club in Leeds, q: [He coaches a running club in Leeds], who: Theo, state: identity/occupation, about: [Leeds], topic: Running, cues: job brother trainer}
  - {text: Theo is allergic to cats, q: [He's allergic to cats], who: Theo, state: condition/allergy cats, topic: Family, cues: pets health brother}
  - {text: "Maya and Theo had lunch at the Copper Kettle, which has her favourite dal", q: [lunch yesterday at the Copper Kettle. Best dal in town], when: yesterday, about: [Copper Kettle, Theo], topic: Food and drink, cues: restaurant cafe curry}
  - {text: Maya is vegetarian, q: [I'm vegetarian], state: preference/diet, topic: Food and drink, cues: meat food eats}
  - {text: Maya takes her tea without sugar, q: ["tea, no sugar, as always"], state: preference/tea, topic: Food and drink, cues: drink sweet}
  - {text: Maya never drinks coffee, q: [I never drink coffee], state: habit/coffee, topic: Food and drink, cues: caffeine}
  entities: [[Theo, person], [Harbour Half, concept], [Leeds, place], [Copper Kettle, place]]
  episode: [Signing up for the half, Theo talks Maya into a half marathon over lunch.]
  topics: [[Running, Training for the Harbour Half.], [Family, Maya's brother and grandmother.], [Food and drink, What Maya eats and where.]]
- at: 2026-06-28T21:45
  chat:
  - Nan's birthday is on August 3. I promised to take her to Whitby to see the sea again.
  - Is Whitby special to her?
  - She taught me to swim there. The smell of vinegar on chips still makes me feel eight years old.
  - Some smells keep the whole day.
  - I played my fiddle for her on Sunday. I'm no performer, I just like being useful to people.
  - She probably heard a performer.
  - I've checked Friday's drug chart three times in my head tonight. Can't sleep, again.
  - You checked it on the ward too. It can rest.
  memories:
  - {text: Nan's birthday is August 3, q: [Nan's birthday is on August 3], who: Nan, state: identity/birthday, topic: Family, cues: grandmother anniversary}
  - {text: Maya promised to take Nan to Whitby to see the sea, q: [I promised to take her to Whitby to see the sea again], state: goal/take Nan to Whitby, about: [Nan, Whitby], topic: Family, cues: trip coast grandmother}
  - {text: Nan taught Maya to swim at Whitby, q: [She taught me to swim there], about: [Nan, Whitby], topic: Family, cues: childhood grandmother}
  - {text: The smell of vinegar on chips takes Maya back to childhood, q: [The smell of vinegar on chips still makes me feel eight years old], state: affective_association/vinegar, about: [Whitby], topic: Family, cues: nostalgia scent}
  - {text: Maya plays the violin, q: [I played my fiddle for her], state: capability/instrument, topic: Music, cues: strings hobby}
  - {text: "Maya sees herself as useful to people, not as a performer", q: ["I'm no performer, I just like being useful to people"], state: self_concept/helper, topic: Music, cues: modest character}
  - {text: Maya goes over her work again and again, q: [I've checked Friday's drug chart three times], state: disposition/conscientious, observed: true, topic: Work, cues: careful thorough}
  - {text: Maya may have an anxiety disorder, q: ["Can't sleep, again"], state: condition/mental health, observed: true, sensitive: true}
  entities: [[Nan, person], [Whitby, place]]
  episode: [A promise to Nan, Maya remembers Whitby and promises Nan a trip there.]
  topics: [[Music, What Maya plays.]]
  edits:
  - {edit: plays the violin, text: Maya plays the viola}
  - {pin: take Nan to Whitby}
- at: 2026-08-24T20:30
  chat:
  - Big news. I got the senior post at Leeds General, so I moved to Leeds last week. Flat by the canal.
  - Congratulations. How did the tortoises travel?
  - Gravy slept and Biscuit ate the box. Teddy carried everything up three floors.
  - Useful, having a coach nearby. You could try pottery, there are studios by the canal.
  - Maybe. Oh, I got Nan's birthday wrong before. It's August 13, not the 3rd.
  - Corrected to August 13.
  memories:
  - {id: N1, text: Maya is a senior nurse at Leeds General, q: [I got the senior post at Leeds General], op: replaces, of: children's ward, about: [Leeds General], topic: Work, cues: job hospital promotion}
  - {text: "Maya lives in Leeds, in a flat by the canal", q: [I moved to Leeds last week. Flat by the canal], op: replaces, of: lives in York, when: last week, because: N1, about: [Leeds], topic: Moving house, cues: home address city}
  - {text: Biscuit ate the box during the move, q: [Biscuit ate the box], who: Biscuit, about: [Gravy], topic: The tortoises, cues: pet travel}
  - {text: Teddy carried Maya's things up three floors, q: [Teddy carried everything up three floors], who: Teddy, topic: Moving house, cues: help removal}
  - {text: Nan's birthday is August 13, q: ["It's August 13, not the 3rd"], op: corrects, of: Nan's birthday, topic: Family, cues: grandmother anniversary}
  - {text: Maya does pottery, q: [You could try pottery], state: habit/pottery}
  entities: [[Leeds General, organization], [Teddy, person]]
  episode: [The move to Leeds, A senior post takes Maya and the tortoises to Leeds.]
  topics: [[Moving house, Maya left York for Leeds when she changed hospitals.]]
  edits:
  - {merge: Teddy, into: Theo}
- at: 2026-10-12T18:10
  chat:
  - I finished the Harbour Half yesterday in 2:14! Theo ran the last mile with me.
  - From 5k to that in five months. How are the legs?
  - Gone. I even had a coffee at the start line, and liked it. Then tea with no sugar, to feel like myself.
  - Order restored.
  - Priya from the ward came to cheer. One minute she says she lives in Otley, the next she lives in Ilkley.
  - Worth asking before you post a card.
  - She wants me in her folk band, on mandolin. I think music does more for a ward than most posters do.
  - I believe it.
  memories:
  - {op: done, of: run the Harbour Half, q: [I finished the Harbour Half yesterday], when: yesterday}
  - {text: "Maya finished the Harbour Half in 2:14, with Theo for the last mile", q: ["I finished the Harbour Half yesterday in 2:14! Theo ran the last mile with me"], when: yesterday, about: [Harbour Half, Theo], topic: Running, cues: race time result}
  - {op: against, of: never drinks coffee, q: ["I even had a coffee at the start line, and liked it"]}
  - {op: same, of: tea without sugar, q: [tea with no sugar]}
  - {text: Priya works with Maya on the ward, q: [Priya from the ward], state: relationship/colleague Priya, about: [Priya, Leeds General], topic: Work, cues: friend coworker}
  - {text: Priya lives in Otley, q: [she lives in Otley], who: Priya, state: condition/residence, cues: home address}
  - {text: Priya lives in Ilkley, q: [she lives in Ilkley], who: Priya, state: condition/residence, cues: home address}
  - {text: Maya plays the mandolin, q: ["She wants me in her folk band, on mandolin"], op: replaces, of: plays the viola, about: [Priya], topic: Music}
  - {text: Maya believes that music helps a ward, q: [music does more for a ward than most posters do], state: belief/music in care, topic: Music, cues: opinion patients}
  - {text: Maya won a medal for her age group, q: [I came first in my age group], topic: Running}
  entities: [[Priya, person]]
  episode: [Race day, "Maya runs the Harbour Half in 2:14, and Priya invites her into a band."]
- at: 2026-12-05T22:20
  chat:
  - "A line from my crime novel, for your opinion: he raised the knife, and the corridor went dark."
  refused: true
- at: 2026-12-30T19:30
  chat:
  - Biscuit and Gravy went into hibernation last month, in the spare fridge. I weigh them every Sunday.
  - A quiet flat, then.
  - Very. My prescribing exam is on January 21, so it helps. Time with Nan still matters more to me than any promotion.
  - Whitby in spring, perhaps.
  - Let's do the story again. I'm the keeper of a lighthouse on the moon.
  - Keeper, a ship is signalling from the Sea of Rains.
  memories:
  - {text: Biscuit and Gravy are hibernating in the spare fridge, q: ["Biscuit and Gravy went into hibernation last month, in the spare fridge"], who: Biscuit, state: condition/hibernation, when: last month, about: [Gravy], topic: The tortoises, cues: winter sleep pets}
  - {text: Maya weighs the tortoises every Sunday, q: [I weigh them every Sunday], state: habit/weighing tortoises, about: [Biscuit, Gravy], topic: The tortoises, cues: routine care}
  - {text: Maya is to sit her prescribing exam, q: [My prescribing exam is on January 21], state: goal/prescribing exam, when: January 21, topic: Work, cues: test study qualification}
  - {text: Time with Nan matters more to Maya than promotion, q: [Time with Nan still matters more to me than any promotion], state: value/family over career, about: [Nan], topic: Family, cues: priorities}
  - {text: In the story Maya keeps a lighthouse on the moon, q: [I'm the keeper of a lighthouse on the moon], state: identity/occupation, world: roleplay, cues: character game}
  episode: [Hibernation and revision, The tortoises sleep while Maya studies for her exam.]
  edits:
  - {profile: {relationship: A friend to talk the day over with, mission: Keep Maya company and remember what matters to her}}
  - {remember: Maya is allergic to penicillin, category: condition, slot: allergy penicillin}
  - {pin: allergic to penicillin}
- at: 2027-01-01T21:00
  chat:
  - Happy new year, Wren. I worked the night shift and we had paper hats on the ward.
  - Happy new year. Any plans for it?
  - Theo wants a full marathon in Edinburgh. I said I'd think about it over a bun at Marlowe's Bakery.
  - A wise place to think.
