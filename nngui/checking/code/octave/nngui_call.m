function nngui_call(name, varargin)
  % Call one of the user's functions, and print the outcome for process.py to read.
  % Our lines begin with @nngui, which sets them apart from whatever that function prints.
  try
    results = cell(1, count_results(name));
    [results{:}] = feval(name, varargin{:});
    send(results);
  catch problem
    for frame = problem.stack(:)'
      printf("\n@nngui frame %d %s\n", frame.line, frame.file);
    end
    printf("\n@nngui error %s\n", strrep(problem.message, "\n", "\t"));
  end
  printf("\n@nngui done\n");
  fflush(stdout);
end

function count = count_results(name)
  count = nargout(name);
  if count < 0  % It has varargout: ask for a cost and a gradient.
    count = 2;
  end
end

function send(value)
  if isstruct(value)
    send(struct2cell(value));
  elseif iscell(value)
    cellfun(@send, value);
  elseif (isnumeric(value) || islogical(value)) && !isempty(value)
    numbers = full(double(value(:)));
    numbers(imag(numbers) != 0 | isna(numbers)) = NaN;  % The log of a negative number is complex.
    printf("\n@nngui value %d%s\n", rows(value), sprintf(" %.17g", real(numbers)));
  end
end
