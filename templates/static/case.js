// The reply has a form of its own. Each form takes along what is half typed in the others, so the page keeps it.

document.addEventListener("formdata", (event) => {
  for (const control of document.querySelectorAll("main textarea[name], main input[type=radio]:checked")) {
    if (control.form !== event.target) {
      event.formData.set(control.name, control.value);
    }
  }
});
