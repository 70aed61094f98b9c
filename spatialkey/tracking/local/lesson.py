"""What a performer reads, for their voice to be learnt."""

# It has every viseme several times, and takes about half a minute to read.
LESSON = (
    "Five brave puppets marched through the village on a bright Thursday morning. "
    "Each of them chose a yellow balloon, a bag of peaches and a jar of plum jam. "
    "Who should they meet by the old oak but a shy giraffe with a cough? "
    "Oh, poor thing, they thought, and gave her a warm woollen muffler. "
    "She sang three beautiful songs, and everybody laughed and cheered. "
    "Now, whenever the moon is full, you may see them moving over the far hills, "
    "five small shadows and one very tall one."
)
