//! The words of `exam mcp`.

use crate::editions::contents::ExamWording;
use crate::editions::template::Template;

pub const WORDING: ExamWording = ExamWording {
    instructions: "To take the eye exam, call `start_exam`. Each result is a question and an image. \
        Reply by calling `answer`, in the form that the question asks for, until a result says that \
        the exam has ended. Then show the user that result. If you call tools from code, output each \
        result's text as text and its image as an image. If no image came, answer NO IMAGE, and if \
        it came as base64 or as a description, answer AS TEXT. Answer from what you see yourself: \
        do not save, zoom, crop or analyse an image with any tool.",
    prompt: Template("Take the eye exam, and do as its questions ask. {instructions}"),
    start_tool: "Begin the eye exam, which measures how images reach you. Gives the first question \
        and its image. From code, output that image as an image.",
    answer_tool: "Answer the eye exam's last question in the form that it asks for, by eye alone, \
        or with NO IMAGE if none came. Gives the next question and its image, or the result.",
    question: Template(
        "Question {number}. {task}\n\nIf no image came with this question, reply NO IMAGE. If it \
         came as base64 or as a description, reply AS TEXT. Reply by calling `answer`, and use no \
         tool to help you see.",
    ),
    reading: "The image has a column of five-digit numbers, some of which may be too small to read. \
        List them from the top, one a line. Give your best guess where you are unsure, and ? for a \
        row that you cannot make out at all.",
    pointing: "The image has black discs, each with a letter. Give the coordinates of the centre of \
        every disc, as you would to click on it, in pixels of the image as you see it. Write one a \
        line, as LETTER: (x, y).",
    ended: Template("The exam has ended. Show the user this result.\n\n{result}"),
};
