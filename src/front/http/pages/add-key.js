// Opens this same address again, with the session's key.
{
  const { storage, parameter } = document.currentScript.dataset;
  const url = new URL(location.href);
  url.searchParams.set(parameter, localStorage.getItem(storage) ?? '');
  location.replace(url);
}
