# A travel agency's bot with six planted faults, each marked FAULT. travel-sound.yaml has none.
flowbot: 1
name: Travel desk
fallback: Sorry, that is beyond me. Say "help" to hear what I can do.

intents:
  - name: book_flight
    utterances:
      - I want to book a flight
      - book me a plane ticket
      - I need to fly somewhere
      - find me a flight
      - can I buy an air ticket
      - I would like to fly to [Lisbon](destination)
      - get me a flight from [Oslo](origin) to [Rome](destination)
      - are there any flights leaving [Vienna](origin)
  - name: book_hotel
    utterances:
      - I need a hotel
      - book a hotel room
      - find me a place to stay
      - reserve a room for me
      - I am looking for accommodation
      - where can I stay overnight
      - make a reservation
      - I need a hotel room in [Rome](hotel_city)
  - name: rent_car
    utterances:
      - I want to rent a car
      - hire a car
      - can I get a rental car
      - I need a vehicle for my trip
      - arrange a car rental
      - I would like something to drive
      # FAULT (intent_confused): book_hotel has this phrase too, and comes first.
      - make a reservation
  - name: flight_status
    utterances:
      - is my flight on time
      - check my flight status
      - has my flight been delayed
      - what is the status of my plane
      - is there a delay
      - will we depart on schedule
  - name: cancel_booking
    utterances:
      - cancel my booking
      - I want to cancel my trip
      - call off my reservation
      - I cannot travel and want a refund
      - please cancel my ticket
      - I need my money back
  - name: baggage
    utterances:
      - how much luggage can I take
      - what is the baggage allowance
      - is my suitcase too heavy
      - what does an extra bag cost
      - tell me about baggage fees
      - I have a question about my bags
  - name: passport
    utterances:
      - do I need a passport
      - which documents should I bring
      - is an identity card enough
      - what papers are required at the border
      - do I have to get a visa
  - name: help
    keywords: [help, menu]
    includes: [what can you do]

entities:
  - name: city
    values:
      - {value: Lisbon, synonyms: [Lisboa]}
      - {value: Rome, synonyms: [Roma]}
      - {value: Vienna, synonyms: [Wien]}
      - Oslo
  - name: cabin
    values:
      - {value: economy, synonyms: [coach]}
      - {value: business, synonyms: [club]}
  - name: car
    values:
      - {value: compact, synonyms: [small]}
      - {value: estate, synonyms: [wagon]}
      - {value: van, synonyms: [minibus]}
  - name: flight_number
    patterns: '[A-Z]{2}\d{3,4}'
  - name: reference
    patterns: 'TD-\d{6}'

slots:
  - {name: origin, entity: city}
  - {name: destination, entity: city}
  - {name: day, entity: sys.date}
  - {name: cabin, entity: cabin}
  - {name: sure, entity: sys.boolean}
  - {name: hotel_city, entity: city}
  - {name: nights, entity: sys.integer}
  - {name: email, entity: sys.email}
  - {name: car, entity: car}
  - {name: age, entity: sys.integer}
  - {name: flight, entity: flight_number}
  - {name: reference, entity: reference}
  - {name: kilos, entity: sys.integer}
  - trip
  - fare
  - seats
  - rate
  - status
  - fee

skills:
  - name: flight
    intent: book_flight
    keep_slots: false
    blocks:
      - name: ask_origin
        type: request
        slot: origin
        prompt: Which city are you leaving from?
        retry: We fly from Lisbon, Oslo, Rome and Vienna. Which will it be?
        next: ask_destination
      - name: ask_destination
        type: request
        slot: destination
        prompt: Where would you like to fly to from {origin}?
        retry: We fly to Lisbon, Oslo, Rome and Vienna. Pick one of those.
        routes:
          - {test: equals, value: "{origin}", to: same_city}
        next: ask_day
      - name: same_city
        type: inform
        message: You are in {destination} already, so there is nothing to book.
        next: done
      - name: ask_day
        type: request
        slot: day
        prompt: On what date do you want to leave?
        retry: Please give me a day and a month.
        next: ask_cabin
      - name: ask_cabin
        type: request
        slot: cabin
        prompt: Which cabin do you prefer?
        # FAULT (entity_missed): the entity does not know the third quick reply.
        choices: [economy, business, first class]
        retry: I can offer economy or business.
        next: name_trip
      - name: name_trip
        type: compute
        set:
          - {slot: trip, value: "{origin}-{destination}"}
        next: search
      - name: search
        type: webhook
        url: https://fares.example.com/search?trip={trip}&day={day}&cabin={cabin}
        speaks: false
        returns:
          - {slot: seats, mock: 12}
          - {slot: fare, mock: 240}
        on_error: no_fares
        routes:
          - {slot: seats, test: at_least, value: 1, to: offer}
        next: sold_out
      - name: offer
        type: request
        slot: sure
        always_ask: true
        prompt: A seat in {cabin} on {_day} costs {fare} euros. Shall I book it?
        retry: Please answer yes or no.
        routes:
          - {test: equals, value: yes, to: booked}
        next: not_booked
      - {name: booked, type: inform, message: "Your flight {trip} is booked.", next: done}
      - {name: not_booked, type: inform, message: "All right, I have booked nothing.", next: done}
      - {name: sold_out, type: inform, message: That day is sold out., next: done}
      - {name: no_fares, type: inform, message: Fares are not available just now., next: done}
      - {name: done, type: end}

  - name: hotel
    intent: book_hotel
    blocks:
      - name: ask_city
        type: request
        slot: hotel_city
        prompt: In which city do you need a room?
        retry: Our hotels are in Lisbon, Oslo, Rome and Vienna.
        next: ask_nights
      - name: ask_nights
        type: request
        slot: nights
        prompt: How many nights will you stay?
        retry: Please give the number of nights.
        routes:
          - {test: less_than, value: 1, to: too_short}
          - {test: greater_than, value: 14, to: long_stay}
        next: ask_email
      - {name: too_short, type: inform, message: The shortest stay is one night., next: done}
      - name: long_stay
        type: inform
        message: For more than two weeks, our apartments team will give you a better price.
        next: done
      - name: ask_email
        type: request
        slot: email
        prompt: Where shall I email the voucher?
        retry: That does not look like an email address. Please try again.
        next: reserved
      - name: reserved
        type: inform
        message:
          - I have reserved a {nights}-night stay in {hotel_city}.
          # FAULT (unfilled_placeholder): the slot is called email.
          - The voucher is on its way to {mail}.
        next: done
      - {name: done, type: end, clear_slots: true}

  - name: car
    intent: rent_car
    keep_slots: false
    blocks:
      - name: ask_age
        type: request
        slot: age
        prompt: How old is the driver?
        retry: Please give the driver's age in years.
        routes:
          - {test: at_least, value: 21, to: ask_car}
        next: too_young
      - {name: too_young, type: inform, message: Drivers must be 21 or older., next: done}
      - name: ask_car
        type: request
        slot: car
        prompt: What kind of car would you like?
        choices: [compact, estate, van]
        retry: We have compacts, estates and vans.
        routes:
          - {test: equals, value: compact, to: low_rate}
          - {test: equals, value: estate, to: middle_rate}
          # FAULT (dead_end): a van has no route, and the block has no next.
      - {name: low_rate, type: compute, set: [{slot: rate, value: 35}], next: quote}
      - {name: middle_rate, type: compute, set: [{slot: rate, value: 55}], next: quote}
      - name: quote
        type: inform
        message: Your {car} will be waiting at the airport, for {rate} euros a day.
        next: done
      - {name: done, type: end}

  - name: status
    intent: flight_status
    keep_slots: false
    blocks:
      - name: ask_flight
        type: request
        slot: flight
        prompt: What is your flight number?
        retry: A flight number is two capital letters and three or four digits.
        next: look_up
      - name: look_up
        type: webhook
        url: https://status.example.com/flights/{flight}
        speaks: false
        returns:
          - {slot: status, mock: on time}
        routes:
          - {slot: status, test: empty, to: unknown}
          - {slot: status, test: equals, value: cancelled, to: cancelled}
        next: tell
      - {name: unknown, type: inform, message: "I know of no flight {flight}.", next: done}
      - {name: tell, type: inform, message: "Flight {flight} is {status}.", next: done}
      - name: cancelled
        type: inform
        message: I am afraid that {flight} will not fly today. Let us find you another.
        next: rebook
      - {name: rebook, type: end, transfer: flight, restart: true}
      - {name: done, type: end}

  - name: cancel
    intent: cancel_booking
    interruptible: false
    keep_slots: false
    blocks:
      - name: ask_reference
        type: request
        slot: reference
        prompt: What is your booking reference?
        retry: It is on your ticket, and has six digits after TD and a hyphen.
        attempts: 2
        give_up: hand_over
        next: confirm
      - name: confirm
        type: request
        slot: sure
        always_ask: true
        prompt: Do you really want to cancel {reference}?
        retry: I need a clear yes or no before I cancel anything.
        routes:
          - {test: equals, value: yes, to: cancelled}
        # FAULT (silent): whoever says no gets no reply.
        next: done
      - {name: cancelled, type: inform, message: "Booking {reference} is cancelled.", next: done}
      - {name: hand_over, type: inform, message: A colleague will find it for you., next: to_agent}
      - {name: to_agent, type: end, transfer: agent}
      - {name: done, type: end}

  - name: agent
    blocks:
      - {name: hours, type: inform, message: Call 202-555-0142 between 8 and 18., next: done}
      - {name: done, type: end}

  - name: baggage
    intent: baggage
    blocks:
      - name: ask_weight
        type: request
        slot: kilos
        prompt: How many kilos does your bag weigh?
        retry: Please give the weight as a whole number.
        routes:
          - {test: at_most, value: 23, to: free}
          - {test: at_most, value: 32, to: set_fee}
        next: freight
      - {name: free, type: inform, message: That bag flies free of charge., next: forget}
      - {name: set_fee, type: compute, set: [{slot: fee, value: 60}], next: charge}
      - {name: charge, type: inform, message: "At {kilos} kilos the fee is {fee} euros.", next: forget}
      # FAULT (loop): the weight is not cleared, so ask_weight sends it straight back here.
      - {name: freight, type: inform, message: That is too heavy. Try a lighter bag., next: ask_weight}
      - {name: forget, type: compute, clear: [kilos], next: done}
      - {name: done, type: end}

  - name: passport
    intent: passport
    blocks:
      - name: answer
        type: inform
        message: Bring a passport or an identity card that is valid for the whole trip.
        next: done
      - {name: done, type: end, transfer: $previous}

  - name: help
    intent: help
    blocks:
      - name: list
        type: inform
        mode: random
        message:
          - I book flights, hotels and cars, cancel bookings, and know about delays and baggage.
          - Ask me for a flight, a hotel or a car, about a delay or baggage, or to cancel.
        next: done
      - {name: done, type: end}
