"""Other words for each message of the flowbot demo. They are model-written.

In each paragraph, the first line is the design's message, and the others reword it.
"""

_PARAGRAPHS = """
Sorry, that is beyond me. Say "help" to hear what I can do.
I'm afraid I can't do that. Type "help" to see what I can do for you.
Apologies, that one is outside my abilities. Ask for "help" to learn what I offer.

Which city are you leaving from?
What city will you be departing from?
Where are you flying out of?

We fly from Lisbon, Oslo, Rome and Vienna. Which will it be?
Our flights depart from Lisbon, Oslo, Rome or Vienna. Which one suits you?
You can leave from Lisbon, Oslo, Rome or Vienna. Please pick one.

Where would you like to fly to from {origin}?
Leaving {origin}, what is your destination?
And where are you headed from {origin}?

We fly to Lisbon, Oslo, Rome and Vienna. Pick one of those.
Our destinations are Lisbon, Oslo, Rome and Vienna. Please choose one.
You can fly to Lisbon, Oslo, Rome or Vienna. Which would you like?

You are in {destination} already, so there is nothing to book.
There's no need for a booking, since you're already in {destination}.
As you are already in {destination}, I have nothing to book for you.

On what date do you want to leave?
When would you like to depart?
Which day are you planning to travel?

Please give me a day and a month.
Could you tell me the day and the month?
I need a date, with a day and a month.

Which cabin do you prefer?
What cabin class would you like?
In which cabin would you like to sit?

I can offer economy or business.
The options are economy and business.
Would you like economy or business?

A seat in {cabin} on {_day} costs {fare} euros. Shall I book it?
The fare for {cabin} on {_day} is {fare} euros. Would you like me to book it?
It is {fare} euros to fly {cabin} on {_day}. Should I go ahead with the booking?

Please answer yes or no.
A simple yes or no will do.
Is that a yes or a no?

Your flight {trip} is booked.
All set, I have booked your flight {trip}.
Your booking for the flight {trip} is confirmed.

All right, I have booked nothing.
Okay, no booking has been made.
Understood, I haven't booked anything.

That day is sold out.
There are no seats left on that day.
Unfortunately that date is fully booked.

Fares are not available just now.
I can't look up fares at the moment.
Sorry, prices are unavailable right now.

In which city do you need a room?
Which city would you like to stay in?
What city should the hotel room be in?

Our hotels are in Lisbon, Oslo, Rome and Vienna.
We have hotels in Lisbon, Oslo, Rome and Vienna.
You can stay with us in Lisbon, Oslo, Rome or Vienna.

How many nights will you stay?
For how many nights do you need the room?
How long will you be staying?

Please give the number of nights.
I need the nights as a number.
Could you enter the number of nights?

The shortest stay is one night.
You have to stay at least one night.
Our minimum stay is a single night.

For more than two weeks, our apartments team will give you a better price.
Our apartments team has better rates for stays of over two weeks.
If you stay longer than a fortnight, you will get a better deal from our apartments team.

Where shall I email the voucher?
What email address should the voucher go to?
Please give me an email address for the voucher.

That does not look like an email address. Please try again.
Hmm, that isn't a valid email address. Could you retype it?
I couldn't read that as an email address. Have another go.

I have reserved a {nights}-night stay in {hotel_city}.
Your room in {hotel_city} is booked for {nights} nights.
Done: {nights} nights in {hotel_city} are reserved for you.

The voucher is on its way to {email}.
I've sent the voucher to {email}.
You will find your voucher at {email} shortly.

The voucher is on its way to {mail}.
I've sent the voucher to {mail}.
You will find your voucher at {mail} shortly.

How old is the driver?
What is the driver's age?
May I ask the age of the person driving?

Please give the driver's age in years.
I need the age of the driver as a number of years.
Could you enter the driver's age, in years?

Drivers must be 21 or older.
The minimum age for drivers is 21.
You need to be at least 21 to drive.

What kind of car would you like?
Which type of vehicle do you prefer?
What sort of car are you after?

We have compacts, estates and vans.
You can choose a compact, an estate or a van.
Our fleet has compacts, estates and vans.

Your {car} will be waiting at the airport, for {rate} euros a day.
Pick up your {car} at the airport. It costs {rate} euros per day.
A {car} at {rate} euros daily will be ready for you at the airport.

What is your flight number?
Could you give me the flight number?
Which flight are you on?

A flight number is two capital letters and three or four digits.
Flight numbers have two capitals followed by three or four digits.
It should be two upper-case letters and then three or four digits.

I know of no flight {flight}.
I couldn't find flight {flight}.
Sorry, there is no record of a flight {flight}.

Flight {flight} is {status}.
The status of {flight} is: {status}.
Right now, your flight {flight} is {status}.

I am afraid that {flight} will not fly today. Let us find you another.
Unfortunately {flight} won't be flying today. Let's look for an alternative.
Sorry, {flight} has been cancelled for today. I will find you another flight.

What is your booking reference?
Could I have the reference of your booking?
Please tell me your booking reference.

It is on your ticket, and has six digits after TD and a hyphen.
You'll find it on the ticket: TD, a hyphen and six digits.
Look on your ticket for TD and a dash, followed by six digits.

Do you really want to cancel {reference}?
Are you sure that I should cancel {reference}?
Please confirm that you would like {reference} cancelled.

I need a clear yes or no before I cancel anything.
Before cancelling, I need a definite yes or no.
Please say yes or no, so that I know whether to cancel.

Booking {reference} is cancelled.
I have cancelled booking {reference}.
Done, your reservation {reference} has been called off.

Your booking stays as it is.
I have left your booking unchanged.
Okay, your reservation remains in place.

A colleague will find it for you.
One of my colleagues will look it up for you.
I'll pass you to a colleague who can locate it.

Call 202-555-0142 between 8 and 18.
You can phone 202-555-0142 from 8 to 18.
Our line, 202-555-0142, is open between 8 and 18.

How many kilos does your bag weigh?
What is the weight of your bag in kilos?
How heavy is your luggage?

Please give the weight as a whole number.
I need the weight in whole kilos.
Could you enter the weight as a round number?

That bag flies free of charge.
There is no charge for that bag.
You can take that bag for free.

At {kilos} kilos the fee is {fee} euros.
A bag of {kilos} kilos costs {fee} euros.
You will pay {fee} euros for {kilos} kilos.

Anything over 32 kilos goes as freight.
Bags heavier than 32 kilos must be sent as freight.
Above 32 kilos, it has to travel as cargo.

That is too heavy. Try a lighter bag.
That bag weighs too much. Please try a lighter one.
It is over the weight limit, so try something lighter.

Bring a passport or an identity card that is valid for the whole trip.
You will need a passport or ID card, valid throughout your journey.
Make sure to carry a passport or identity card that stays valid until you return.

I book flights, hotels and cars, cancel bookings, and know about delays and baggage.
I can help with flights, hotels, cars, cancellations, delays and baggage.
Flights, hotels, car hire, cancelling, delays and luggage are what I handle.

Ask me for a flight, a hotel or a car, about a delay or baggage, or to cancel.
You can ask me to book a flight, hotel or car, to cancel, or about delays and baggage.
Try me on flights, hotels, cars, delays, baggage or cancellations.
"""

REWORDINGS = {
    first: others for first, *others in map(str.splitlines, _PARAGRAPHS.strip().split("\n\n"))
}
